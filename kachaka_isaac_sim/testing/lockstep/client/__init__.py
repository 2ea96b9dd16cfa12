"""The part of lockstep that runs inside the application.

It may run in an environment without our package, on Python 3.10 or later. So it imports only the
standard library, the application's own gRPC, and its own files by relative names.
"""
