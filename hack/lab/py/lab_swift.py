"""Runs Swift's proxy, account, container and object servers in one process, with three replicas."""

import logging
import sys
from pathlib import Path

import eventlet
import eventlet.hubs
import eventlet.wsgi
from swift.common import constraints, utils, wsgi
from swift.common.ring import RingBuilder

REPLICAS = 3

STORAGE = """
[DEFAULT]
swift_dir = {folder}
devices = {folder}/devices
mount_check = false
fallocate_reserve = 0
[app:main]
use = egg:swift#{kind}
"""

PROXY = """
[DEFAULT]
swift_dir = {folder}
[pipeline:main]
pipeline = authtoken keystoneauth proxy-server
[app:proxy-server]
use = egg:swift#proxy
account_autocreate = true
[filter:keystoneauth]
use = egg:swift#keystoneauth
operator_roles = admin, member
[filter:authtoken]
paste.filter_factory = keystonemiddleware.auth_token:filter_factory
www_authenticate_uri = http://127.0.0.1:5000/v3
auth_url = http://127.0.0.1:5000/v3
auth_type = password
service_type = object-store
interface = public
username = admin
password = lab
project_name = admin
user_domain_id = default
project_domain_id = default
delay_auth_decision = true
"""


def write_ring(folder: Path, kind: str, port: int) -> None:
    builder = RingBuilder(4, REPLICAS, 1)
    for n in range(REPLICAS):
        (folder / "devices" / f"d{n}").mkdir(parents=True, exist_ok=True)
        place = {"region": 1, "zone": n, "ip": "127.0.0.1", "port": port}
        builder.add_dev({"id": n, "device": f"d{n}", "weight": 1, **place})
    builder.rebalance()
    builder.get_ring().save(str(folder / f"{kind}.ring.gz"))


def serve(folder: Path, kind: str, template: str) -> int:
    """Starts one server on a free port, and returns the port."""
    conf = folder / f"{kind}.conf"
    conf.write_text(template.format(folder=folder, kind=kind))
    app = wsgi.loadapp(str(conf))
    listener = eventlet.listen(("127.0.0.1", 0))
    eventlet.spawn(
        eventlet.wsgi.server,
        listener,
        app,
        log=utils.NullLogger(),
        protocol=wsgi.SwiftHttpProtocol,
        capitalize_response_headers=False,
    )
    return listener.getsockname()[1]


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    utils.eventlet_monkey_patch()
    # These stand in for /etc/swift/swift.conf and for syslog.
    utils.HASH_PATH_SUFFIX = b"lab"
    utils.ThreadSafeSysLogHandler = lambda *_args, **_kwargs: logging.StreamHandler()
    constraints.CONTAINER_LISTING_LIMIT = 3  # so that a short listing has several pages

    for kind in ("account", "container", "object"):
        write_ring(folder, kind, serve(folder, kind, STORAGE))
    print(f"http://127.0.0.1:{serve(folder, 'proxy', PROXY)}", flush=True)
    eventlet.hubs.trampoline(sys.stdin, read=True)


if __name__ == "__main__":
    main()
