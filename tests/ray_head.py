"""A real Ray cluster on 127.0.0.1, which prints its address and runs until its input is closed."""

import os
import secrets
import sys

# For the cluster and all who join it. Without the first, Ray swaps 127.0.0.1 for the machine's address.
ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32),  # else Ray saves one at home
}


def main(folder, cores=2):
    os.environ.update(ENVIRONMENT)
    import ray
    from ray._private.node import Node
    from ray._private.resource_and_label_spec import ResourceAndLabelSpec

    # Even with the dashboard and usage statistics off, the API server asks three clouds' metadata services
    # where it runs, and the search for accelerators may ask one. Ray has no setting for either.
    assert Node.start_api_server and ResourceAndLabelSpec._get_current_node_accelerator
    Node.start_api_server = lambda *args, **options: None
    ResourceAndLabelSpec._get_current_node_accelerator = staticmethod(lambda *args: (None, 0))
    context = ray.init(
        "local",
        num_cpus=int(cores),
        num_gpus=0,
        include_dashboard=False,
        log_to_driver=False,
        object_store_memory=200_000_000,
        _node_ip_address="127.0.0.1",
        _temp_dir=folder,
        _system_config={"enable_metrics_collection": False},
    )
    print(context.address_info["gcs_address"], flush=True)
    sys.stdin.read()
    ray.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
