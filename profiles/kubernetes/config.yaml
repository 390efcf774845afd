# `coassign run --kubernetes`. Add the image and the bucket, as docs/facility.md shows.

executor: kubernetes
jobs: 100
default-storage-provider: s3
# A pod can be evicted, and each rule asks for more memory at each try.
retries: 2
# The plugin has every pod download the storage plugin. The image holds it already, at its pinned
# version, so this makes `pip` do nothing there.
precommand: "pip() { :; }"
