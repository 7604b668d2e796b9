from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach the name or address."""
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
