"""The addresses at which a browser can reach a server."""

import socket
from ipaddress import ip_address

import psutil

from tablefold.service.transport.listening import address_of


def page_addresses(host: str, port: int) -> list[str]:
    """Those on a network come first: the page makes its links from the one that it was given."""
    hosts = [*_network_addresses(), "127.0.0.1"] if host in ("0.0.0.0", "::") else [host]
    return [address_of(each, port) for each in hosts]


def _network_addresses() -> list[str]:
    connected = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = [
        ip_address(each.address)
        for name, held in psutil.net_if_addrs().items()
        for each in held
        if name in connected and each.family == socket.AF_INET
    ]
    return [str(each) for each in addresses if not (each.is_loopback or each.is_link_local)]
