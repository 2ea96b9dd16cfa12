"""Who the robot is and how it is."""

import json

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint, to_result


class StatusRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._identity = Feed(endpoint.config.identity)

    async def is_ready(self, *_: object) -> pb2.IsReadyResponse:
        return pb2.IsReadyResponse(ready=self._endpoint.base.is_ready)

    async def get_robot_serial_number(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetRobotSerialNumberResponse:
        metadata, _identity = await self._endpoint.poll(self._identity, request)
        return pb2.GetRobotSerialNumberResponse(
            metadata=metadata, serial_number=self._endpoint.firmware.serial_number
        )

    async def get_robot_version(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetRobotVersionResponse:
        metadata, identity = await self._endpoint.poll(self._identity, request)
        return pb2.GetRobotVersionResponse(metadata=metadata, version=identity.software_version)

    async def get_battery_info(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetBatteryInfoResponse:
        metadata, battery = await self._endpoint.poll(
            self._endpoint.hardware.battery.state, request
        )
        charging = pb2.POWER_SUPPLY_STATUS_CHARGING
        return pb2.GetBatteryInfoResponse(
            metadata=metadata,
            remaining_percentage=battery.level,
            power_supply_status=charging
            if battery.charging
            else pb2.POWER_SUPPLY_STATUS_DISCHARGING,
        )

    async def get_error(self, request: pb2.GetRequest, _: Context) -> pb2.GetErrorResponse:
        metadata, errors = await self._endpoint.poll(self._endpoint.base.safety.errors, request)
        return pb2.GetErrorResponse(metadata=metadata, error_codes=errors)

    async def get_robot_error_code_json(self, *_: object) -> pb2.GetRobotErrorCodeJsonResponse:
        table = [code.entry() for code in ErrorCode]
        return pb2.GetRobotErrorCodeJsonResponse(
            json=json.dumps(table, ensure_ascii=False), result=to_result(None)
        )
