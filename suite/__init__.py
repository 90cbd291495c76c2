"""pacbench: the algorithms of learning theory, measured against their stated rates."""

from suite.caches import provide_cache_folders

provide_cache_folders()
