# The SDK's GPU milestone markers.
