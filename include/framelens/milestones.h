/* GPU milestones for Vulkan, OpenGL and OpenGL ES: when the GPU passes named places in a frame, and
 * how many pixels it draws between two. The game can read the results itself; they also go to any
 * session that records it. docs/milestones.md is the manual. For each frame:
 *
 *   framelens_milestones_begin_frame(set, commands);
 *   ...
 *   framelens_milestones_mark(set, commands, FRAMELENS_OUTSIDE_PASS, "shadows");
 *   ...
 *   framelens_milestones_end_frame(set, commands);
 *   vkQueueSubmit(...);
 *   framelens_milestones_collect(set);
 *
 * A set belongs to one Vulkan queue or one OpenGL context. One thread at a time may use it, in the
 * order in which the GPU will run the commands. `commands` is a VkCommandBuffer that is being
 * recorded and will be submitted at most once. In OpenGL it is null, and the context is current.
 *
 * Every function accepts a null set and does nothing, so a game need not check its creation. With
 * FRAMELENS_DISABLE defined they all compile to nothing, and the library is not needed.
 */
#ifndef FRAMELENS_MILESTONES_H
#define FRAMELENS_MILESTONES_H

#include <framelens/framelens.h>

/* What Vulkan's handles point to. Declaring them spares a game that has no Vulkan its headers. */
struct VkInstance_T;
struct VkPhysicalDevice_T;
struct VkDevice_T;
struct VkCommandBuffer_T;

typedef struct FramelensMilestones FramelensMilestones;

typedef void (*FramelensFunction)(void);
/* vkGetInstanceProcAddr. */
typedef FramelensFunction (*FramelensVulkanLoader)(struct VkInstance_T* instance, const char* name);
/* eglGetProcAddress, glfwGetProcAddress or the like. It must find core functions too. */
typedef FramelensFunction (*FramelensGlLoader)(const char* name);

/* How a set tells the time. */
#define FRAMELENS_METHOD_AUTOMATIC 0u  /* Timestamps if the device has them, otherwise polled. */
#define FRAMELENS_METHOD_TIMESTAMPS 1u /* The CPU does not wait, unless isolated in OpenGL. */
#define FRAMELENS_METHOD_POLLED 2u     /* The CPU watches empty occlusion queries finish. */

/* Work after a milestone starts only when all before it has finished. In Vulkan that takes a
 * barrier, which polled sets always have. In OpenGL each marker waits in glFinish, however long. */
#define FRAMELENS_OPTION_ISOLATED 1u

/* Zero it, and set `size`. A field that stays zero has its default. */
typedef struct FramelensMilestoneOptions {
  uint32_t size;           /* sizeof(FramelensMilestoneOptions) */
  uint32_t method;         /* FRAMELENS_METHOD_* */
  uint32_t flags;          /* FRAMELENS_OPTION_* */
  uint32_t max_milestones; /* In a frame: 64 by default, at most 4,096. */
  uint32_t max_frames;     /* Begun, and not finished by the GPU: 8 by default, at most 64. */
  uint32_t max_wait_us;    /* Of a polled set, for each frame: 100,000 by default. */
} FramelensMilestoneOptions;

/* The device was created with the occlusionQueryPrecise feature. Pixel counts need it. */
#define FRAMELENS_VULKAN_PRECISE_OCCLUSION 1u

/* The queue that will run a set's commands. Zero it, and set `size`. */
typedef struct FramelensVulkanQueue {
  uint32_t size;  /* sizeof(FramelensVulkanQueue) */
  uint32_t flags; /* FRAMELENS_VULKAN_* */
  FramelensVulkanLoader loader;
  struct VkInstance_T* instance;
  struct VkPhysicalDevice_T* physical_device;
  struct VkDevice_T* device;
  uint32_t family;
  uint32_t index;
} FramelensVulkanQueue;

/* Where a marker is placed. Vulkan allows other commands inside a render pass than outside, so this
 * must be right. In OpenGL, "inside" means between two draws to one framebuffer. */
#define FRAMELENS_OUTSIDE_PASS 0x100u
#define FRAMELENS_INSIDE_PASS FRAMELENS_INSIDE_MULTIVIEW_PASS(1u)
/* `views` is the number of bits in the view mask. The marker counts as that many milestones. */
#define FRAMELENS_INSIDE_MULTIVIEW_PASS(views) (0x200u + (views))

/* A time or a count that is not known. */
#define FRAMELENS_UNKNOWN (-1)

/* Reasons to doubt a milestone's times. Pixel counts are exact regardless. */
#define FRAMELENS_DOUBT_SEEN_LATE 1u   /* Polled too late: they may be over 5% and 0.1 ms out. */
#define FRAMELENS_DOUBT_INSIDE_PASS 2u /* Taken between draws, which a tiling GPU reorders. */
#define FRAMELENS_DOUBT_SOFTWARE 4u    /* Of a software driver, in a set that is not isolated. */

/* The library owns the results. Later releases add fields at the end, and `size` tells which. */
typedef struct FramelensMilestone {
  uint32_t size;
  uint32_t doubts; /* FRAMELENS_DOUBT_* */
  const char* name;
  int64_t since_start_ns;    /* Since the GPU passed the start of the frame. */
  int64_t since_previous_ns; /* Since the last milestone that has a time, or else the start. */
  int64_t pixels;            /* Unknown unless it ends a bracket. */
} FramelensMilestone;

typedef struct FramelensMilestoneFrame {
  uint32_t size;
  uint32_t method;    /* Timestamps or polled. */
  uint64_t index;     /* Counts the set's calls of begin_frame, from 0. */
  int64_t issued_ns;  /* When that call was made, on CLOCK_MONOTONIC. */
  int64_t latency_ns; /* From then until the GPU passed the start of the frame. */
  size_t count;
  const FramelensMilestone* const* milestones;
} FramelensMilestoneFrame;

#ifndef FRAMELENS_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* These return null on failure, and set `*problem` to a sentence that says why, or to null.
 * `options` and `problem` may be null. */
FRAMELENS_API FramelensMilestones* framelens_milestones_create_vulkan(
    const FramelensVulkanQueue* queue, const FramelensMilestoneOptions* options,
    const char** problem);
FRAMELENS_API FramelensMilestones* framelens_milestones_create_gl(
    FramelensGlLoader loader, const FramelensMilestoneOptions* options, const char** problem);
/* Before the device or context is destroyed. In Vulkan, the GPU must have finished the frames. */
FRAMELENS_API void framelens_milestones_destroy(FramelensMilestones* set);

/* Both go outside a render pass. */
FRAMELENS_API void framelens_milestones_begin_frame(FramelensMilestones* set,
                                                    struct VkCommandBuffer_T* commands);
FRAMELENS_API void framelens_milestones_end_frame(FramelensMilestones* set,
                                                  struct VkCommandBuffer_T* commands);

/* Names the work since the last milestone. `name` is UTF-8, is copied, and is cut at 127 bytes. */
FRAMELENS_API void framelens_milestones_mark(FramelensMilestones* set,
                                             struct VkCommandBuffer_T* commands, uint32_t place,
                                             const char* name);

/* A bracket counts the pixels drawn within it, and its end is a milestone. Both ends lie in one
 * command buffer, and in one subpass or outside any. No other marker, and no occlusion query of the
 * game's, may lie between. `samples` is the target's samples per pixel, 1 without multisampling; in
 * OpenGL, 0 stands for those of the framebuffer that is bound at the end. */
FRAMELENS_API void framelens_milestones_begin_pixels(FramelensMilestones* set,
                                                     struct VkCommandBuffer_T* commands,
                                                     uint32_t place, uint32_t samples);
FRAMELENS_API void framelens_milestones_end_pixels(FramelensMilestones* set,
                                                   struct VkCommandBuffer_T* commands,
                                                   const char* name);

/* Takes in what the GPU has finished. Call it once a frame has been ended and submitted: a polled
 * set then waits for the frame, up to `max_wait_us`. At any other time it does not wait. */
FRAMELENS_API void framelens_milestones_collect(FramelensMilestones* set);

/* The newest finished frame, or null. It is valid until the next begin_frame, collect or destroy.
 */
FRAMELENS_API const FramelensMilestoneFrame* framelens_milestones_last_frame(
    const FramelensMilestones* set);

/* The first thing that went wrong since this was last called, with its remedy, or null. The
 * sentences are constants. A session that records the game gets them too. */
FRAMELENS_API const char* framelens_milestones_take_problem(FramelensMilestones* set);

#ifdef __cplusplus
}
#endif

#else /* FRAMELENS_DISABLE */

#ifdef __cplusplus
#define FRAMELENS_NULL nullptr
#else
#define FRAMELENS_NULL NULL
#endif

FRAMELENS_INLINE FramelensMilestones* framelens_milestones_create_vulkan(
    const FramelensVulkanQueue* queue, const FramelensMilestoneOptions* options,
    const char** problem) {
  (void)queue, (void)options;
  if (problem) *problem = "Milestones are off, because FRAMELENS_DISABLE is defined.";
  return FRAMELENS_NULL;
}
FRAMELENS_INLINE FramelensMilestones* framelens_milestones_create_gl(
    FramelensGlLoader loader, const FramelensMilestoneOptions* options, const char** problem) {
  (void)loader;
  return framelens_milestones_create_vulkan(FRAMELENS_NULL, options, problem);
}
FRAMELENS_INLINE void framelens_milestones_destroy(FramelensMilestones* set) { (void)set; }
FRAMELENS_INLINE void framelens_milestones_begin_frame(FramelensMilestones* set,
                                                       struct VkCommandBuffer_T* commands) {
  (void)set, (void)commands;
}
FRAMELENS_INLINE void framelens_milestones_end_frame(FramelensMilestones* set,
                                                     struct VkCommandBuffer_T* commands) {
  (void)set, (void)commands;
}
FRAMELENS_INLINE void framelens_milestones_mark(FramelensMilestones* set,
                                                struct VkCommandBuffer_T* commands, uint32_t place,
                                                const char* name) {
  (void)set, (void)commands, (void)place, (void)name;
}
FRAMELENS_INLINE void framelens_milestones_begin_pixels(FramelensMilestones* set,
                                                        struct VkCommandBuffer_T* commands,
                                                        uint32_t place, uint32_t samples) {
  (void)set, (void)commands, (void)place, (void)samples;
}
FRAMELENS_INLINE void framelens_milestones_end_pixels(FramelensMilestones* set,
                                                      struct VkCommandBuffer_T* commands,
                                                      const char* name) {
  (void)set, (void)commands, (void)name;
}
FRAMELENS_INLINE void framelens_milestones_collect(FramelensMilestones* set) { (void)set; }
FRAMELENS_INLINE const FramelensMilestoneFrame* framelens_milestones_last_frame(
    const FramelensMilestones* set) {
  (void)set;
  return FRAMELENS_NULL;
}
FRAMELENS_INLINE const char* framelens_milestones_take_problem(FramelensMilestones* set) {
  (void)set;
  return FRAMELENS_NULL;
}

#endif /* FRAMELENS_DISABLE */

#endif /* FRAMELENS_MILESTONES_H */
