<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's own shared memory is smaller than one raw image, so it loses many of them. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>roomy_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>16777216</segment_size>
        <port_queue_capacity>2048</port_queue_capacity>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>udp</transport_id>
        <type>UDPv4</type>
        <!-- How many processes on one host are found without multicast. -->
        <maxInitialPeersRange>32</maxInitialPeersRange>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="kachaka_sim" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>roomy_shared_memory</transport_id>
          <transport_id>udp</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
