"""The headers of requests that a page's server must refuse, and of those that it must answer."""

import contextlib
import http.client
from urllib.parse import urlsplit

FOREIGN = [
    {"Origin": "https://other.example"},
    {"Origin": "null"},
    {"Host": "other.example"},
    {"Host": "other.example:8080", "Origin": "http://other.example:8080"},
    {"Host": "127.0.0.1.other.example"},
    {"Host": "localhost:9000", "Origin": "http://localhost:9001"},
]
OWN = [
    {},
    {"Host": "localhost:9000", "Origin": "http://localhost:9000"},  # as through an SSH tunnel
    {"Host": "[::1]:9000", "Origin": "http://[::1]:9000"},
]


def status_of(address, path, headers, body=None):
    """The connection goes to `address`, whatever the headers say."""
    with contextlib.closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as response:
            return response.status
