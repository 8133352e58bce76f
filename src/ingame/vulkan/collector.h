// Reports finished GPU work that the game itself gives the layer no chance to: from a thread of its
// own while the game idles, and once more when the process exits. Any thread may call anything.
#pragma once

#include "ingame/vulkan/device.h"

namespace framelens::vulkan {

void start_collecting(Device& device);

// Once these return, the collector no longer touches the device, or any device of the instance.
void stop_collecting(const Device& device);
void stop_collecting(const Instance& instance);

// Call it after a submit. Starts the thread, which ends again once there is nothing to wait for.
void wake_collector();

// Reports the device's finished work, on the calling thread. Returns whether unfinished remains.
bool collect(const Device& device);

}  // namespace framelens::vulkan
