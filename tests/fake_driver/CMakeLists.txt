# A Vulkan layer that fakes what lavapipe lacks, and the tests that use it.
