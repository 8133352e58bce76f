// The functions that are intercepted, as X(name, hook). The preload uses only the names. A hook
// is a function, or a class from which FRAMELENS_GL_AS makes one with a given function's type.
#pragma once

// clang-format off
#define FRAMELENS_GL_WINDOW_ENTRIES(X) \
  X(glXGetProcAddress, get_proc_address) \
  X(glXGetProcAddressARB, get_proc_address) \
  X(eglGetProcAddress, get_proc_address) \
  FRAMELENS_GL_0(X, Creates, glXCreateContext) \
  FRAMELENS_GL_0(X, Creates, glXCreateNewContext) \
  FRAMELENS_GL_0(X, Creates, glXCreateContextAttribsARB) \
  FRAMELENS_GL_0(X, Creates, glXCreateContextWithConfigSGIX) \
  FRAMELENS_GL_0(X, Creates, eglCreateContext) \
  X(glXMakeCurrent, glx_make_current) \
  X(glXMakeContextCurrent, glx_make_context_current) \
  X(glXMakeCurrentReadSGI, glx_make_context_current) \
  X(eglMakeCurrent, egl_make_current) \
  X(eglReleaseThread, egl_release_thread) \
  X(glXDestroyContext, glx_destroy_context) \
  X(eglDestroyContext, egl_destroy_context) \
  X(eglTerminate, egl_terminate) \
  FRAMELENS_GL_0(X, DestroysWindow, glXDestroyWindow) \
  FRAMELENS_GL_0(X, DestroysWindow, glXDestroyPbuffer) \
  FRAMELENS_GL_0(X, DestroysWindow, eglDestroySurface) \
  FRAMELENS_GL_0(X, Swaps, glXSwapBuffers) \
  FRAMELENS_GL_0(X, Swaps, glXSwapBuffersMscOML) \
  FRAMELENS_GL_0(X, Swaps, eglSwapBuffers) \
  FRAMELENS_GL_0(X, Swaps, eglSwapBuffersWithDamageKHR) \
  FRAMELENS_GL_0(X, Swaps, eglSwapBuffersWithDamageEXT)

#define FRAMELENS_GL_ALIASES_1(X, name, hook, a) X(name, hook) X(name##a, hook)
#define FRAMELENS_GL_ALIASES_2(X, name, hook, a, b) \
  FRAMELENS_GL_ALIASES_1(X, name, hook, a) X(name##b, hook)
#define FRAMELENS_GL_ALIASES_3(X, name, hook, a, b, c) \
  FRAMELENS_GL_ALIASES_2(X, name, hook, a, b) X(name##c, hook)
#define FRAMELENS_GL_ALIASES_4(X, name, hook, a, b, c, d) \
  FRAMELENS_GL_ALIASES_3(X, name, hook, a, b, c) X(name##d, hook)

// A function whose hook is a class, and its twins with up to four vendors' suffixes.
#define FRAMELENS_GL_0(X, Hook, name) X(name, FRAMELENS_GL_AS(Hook, name))
#define FRAMELENS_GL_1(X, Hook, name, a) \
  FRAMELENS_GL_ALIASES_1(X, name, FRAMELENS_GL_AS(Hook, name), a)
#define FRAMELENS_GL_2(X, Hook, name, a, b) \
  FRAMELENS_GL_ALIASES_2(X, name, FRAMELENS_GL_AS(Hook, name), a, b)
#define FRAMELENS_GL_3(X, Hook, name, a, b, c) \
  FRAMELENS_GL_ALIASES_3(X, name, FRAMELENS_GL_AS(Hook, name), a, b, c)
#define FRAMELENS_GL_4(X, Hook, name, a, b, c, d) \
  FRAMELENS_GL_ALIASES_4(X, name, FRAMELENS_GL_AS(Hook, name), a, b, c, d)

#define FRAMELENS_GL_WORK_ENTRIES(X) \
  FRAMELENS_GL_1(X, Draws, glDrawArrays, EXT) \
  FRAMELENS_GL_0(X, Draws, glDrawElements) \
  FRAMELENS_GL_1(X, Draws, glDrawRangeElements, EXT) \
  FRAMELENS_GL_4(X, Draws, glDrawArraysInstanced, ARB, EXT, NV, ANGLE) \
  FRAMELENS_GL_4(X, Draws, glDrawElementsInstanced, ARB, EXT, NV, ANGLE) \
  FRAMELENS_GL_2(X, Draws, glDrawElementsBaseVertex, EXT, OES) \
  FRAMELENS_GL_2(X, Draws, glDrawRangeElementsBaseVertex, EXT, OES) \
  FRAMELENS_GL_2(X, Draws, glDrawElementsInstancedBaseVertex, EXT, OES) \
  FRAMELENS_GL_1(X, Draws, glDrawArraysInstancedBaseInstance, EXT) \
  FRAMELENS_GL_1(X, Draws, glDrawElementsInstancedBaseInstance, EXT) \
  FRAMELENS_GL_1(X, Draws, glDrawElementsInstancedBaseVertexBaseInstance, EXT) \
  FRAMELENS_GL_0(X, Draws, glDrawArraysIndirect) \
  FRAMELENS_GL_0(X, Draws, glDrawElementsIndirect) \
  FRAMELENS_GL_1(X, Draws, glMultiDrawArrays, EXT) \
  FRAMELENS_GL_1(X, Draws, glMultiDrawElements, EXT) \
  FRAMELENS_GL_1(X, Draws, glMultiDrawElementsBaseVertex, EXT) \
  FRAMELENS_GL_2(X, Draws, glMultiDrawArraysIndirect, AMD, EXT) \
  FRAMELENS_GL_2(X, Draws, glMultiDrawElementsIndirect, AMD, EXT) \
  FRAMELENS_GL_1(X, Draws, glMultiDrawArraysIndirectCount, ARB) \
  FRAMELENS_GL_1(X, Draws, glMultiDrawElementsIndirectCount, ARB) \
  FRAMELENS_GL_0(X, Draws, glMultiDrawArraysIndirectBindlessNV) \
  FRAMELENS_GL_0(X, Draws, glMultiDrawElementsIndirectBindlessNV) \
  FRAMELENS_GL_0(X, Draws, glMultiModeDrawArraysIBM) \
  FRAMELENS_GL_0(X, Draws, glMultiModeDrawElementsIBM) \
  FRAMELENS_GL_2(X, Draws, glDrawTransformFeedback, NV, EXT) \
  FRAMELENS_GL_1(X, Draws, glDrawTransformFeedbackInstanced, EXT) \
  FRAMELENS_GL_0(X, Draws, glDrawTransformFeedbackStream) \
  FRAMELENS_GL_0(X, Draws, glDrawTransformFeedbackStreamInstanced) \
  FRAMELENS_GL_0(X, Draws, glDrawMeshTasksNV) \
  FRAMELENS_GL_0(X, Draws, glDrawMeshTasksIndirectNV) \
  FRAMELENS_GL_0(X, Draws, glMultiDrawMeshTasksIndirectNV) \
  FRAMELENS_GL_0(X, Draws, glMultiDrawMeshTasksIndirectCountNV) \
  FRAMELENS_GL_0(X, Draws, glDrawPixels) \
  FRAMELENS_GL_0(X, Draws, glCopyPixels) \
  FRAMELENS_GL_0(X, Draws, glBitmap) \
  FRAMELENS_GL_0(X, Draws, glEvalMesh1) \
  FRAMELENS_GL_0(X, Draws, glEvalMesh2) \
  FRAMELENS_GL_0(X, Draws, glRectd) FRAMELENS_GL_0(X, Draws, glRectdv) \
  FRAMELENS_GL_0(X, Draws, glRectf) FRAMELENS_GL_0(X, Draws, glRectfv) \
  FRAMELENS_GL_0(X, Draws, glRecti) FRAMELENS_GL_0(X, Draws, glRectiv) \
  FRAMELENS_GL_0(X, Draws, glRects) FRAMELENS_GL_0(X, Draws, glRectsv) \
  X(glBegin, begin_primitive) \
  X(glEnd, end_primitive) \
  X(glNewList, new_list) \
  X(glEndList, end_list) \
  FRAMELENS_GL_0(X, CallsLists, glCallList) \
  FRAMELENS_GL_0(X, CallsLists, glCallLists) \
  FRAMELENS_GL_0(X, Clears, glClear) \
  FRAMELENS_GL_0(X, Clears, glClearBufferiv) \
  FRAMELENS_GL_0(X, Clears, glClearBufferuiv) \
  FRAMELENS_GL_0(X, Clears, glClearBufferfv) \
  FRAMELENS_GL_0(X, Clears, glClearBufferfi) \
  FRAMELENS_GL_0(X, ClearsNamed, glClearNamedFramebufferiv) \
  FRAMELENS_GL_0(X, ClearsNamed, glClearNamedFramebufferuiv) \
  FRAMELENS_GL_0(X, ClearsNamed, glClearNamedFramebufferfv) \
  FRAMELENS_GL_0(X, ClearsNamed, glClearNamedFramebufferfi) \
  FRAMELENS_GL_0(X, Dispatches, glDispatchCompute) \
  FRAMELENS_GL_0(X, Dispatches, glDispatchComputeIndirect) \
  FRAMELENS_GL_0(X, Dispatches, glDispatchComputeGroupSizeARB) \
  FRAMELENS_GL_3(X, Transfers, glBlitFramebuffer, EXT, NV, ANGLE) \
  FRAMELENS_GL_0(X, Transfers, glBlitNamedFramebuffer) \
  FRAMELENS_GL_3(X, Transfers, glCopyImageSubData, EXT, OES, NV) \
  FRAMELENS_GL_0(X, Transfers, glCopyTexImage2D) \
  FRAMELENS_GL_0(X, Transfers, glCopyTexSubImage2D) \
  FRAMELENS_GL_0(X, Transfers, glCopyTextureSubImage2D) \
  FRAMELENS_GL_2(X, Transfers, glGenerateMipmap, EXT, OES) \
  FRAMELENS_GL_0(X, Transfers, glGenerateTextureMipmap) \
  FRAMELENS_GL_ALIASES_1(X, glPushDebugGroup, push_debug_group, KHR) \
  FRAMELENS_GL_ALIASES_1(X, glPopDebugGroup, pop_group, KHR) \
  X(glPushGroupMarkerEXT, push_group_marker) \
  X(glPopGroupMarkerEXT, pop_group) \
  X(glFlush, flush) \
  X(glFinish, finish) \
  FRAMELENS_GL_0(X, ReadsPixels, glReadPixels) \
  FRAMELENS_GL_3(X, ReadsPixels, glReadnPixels, ARB, EXT, KHR) \
  FRAMELENS_GL_ALIASES_1(X, glClientWaitSync, client_wait_sync, APPLE) \
  FRAMELENS_GL_1(X, Zoned, glWaitSync, APPLE) \
  FRAMELENS_GL_1(X, Zoned, eglClientWaitSync, KHR) \
  FRAMELENS_GL_1(X, Zoned, glCompileShader, ARB) \
  FRAMELENS_GL_1(X, Zoned, glSpecializeShader, ARB) \
  FRAMELENS_GL_1(X, Zoned, glCreateShaderProgramv, EXT) \
  FRAMELENS_GL_1(X, Zoned, glProgramBinary, OES) \
  FRAMELENS_GL_0(X, Zoned, glProgramStringARB) \
  FRAMELENS_GL_1(X, Links, glLinkProgram, ARB)

#define FRAMELENS_GL_OBJECT_ENTRIES(X) \
  FRAMELENS_GL_ALIASES_2(X, glBindFramebuffer, bind_framebuffer, EXT, OES) \
  FRAMELENS_GL_ALIASES_2(X, glDeleteFramebuffers, delete_framebuffers, EXT, OES) \
  FRAMELENS_GL_3(X, Attaches, glFramebufferTexture, ARB, EXT, OES) \
  FRAMELENS_GL_1(X, Attaches, glFramebufferTexture1D, EXT) \
  FRAMELENS_GL_2(X, Attaches, glFramebufferTexture2D, EXT, OES) \
  FRAMELENS_GL_2(X, Attaches, glFramebufferTexture3D, EXT, OES) \
  FRAMELENS_GL_2(X, Attaches, glFramebufferTextureLayer, ARB, EXT) \
  FRAMELENS_GL_2(X, Attaches, glFramebufferRenderbuffer, EXT, OES) \
  FRAMELENS_GL_0(X, Attaches, glFramebufferTextureMultiviewOVR) \
  X(glFramebufferTexture2DMultisampleEXT, FRAMELENS_GL_AS(Attaches, glFramebufferTexture3D)) \
  FRAMELENS_GL_1(X, AttachesNamed, glNamedFramebufferTexture, EXT) \
  FRAMELENS_GL_0(X, AttachesNamed, glNamedFramebufferTexture2DEXT) \
  FRAMELENS_GL_1(X, AttachesNamed, glNamedFramebufferTextureLayer, EXT) \
  FRAMELENS_GL_1(X, AttachesNamed, glNamedFramebufferRenderbuffer, EXT) \
  X(glTexImage2D, tex_image_2d) \
  FRAMELENS_GL_ALIASES_1(X, glTexStorage2D, tex_storage_2d, EXT) \
  FRAMELENS_GL_ALIASES_2(X, glRenderbufferStorage, renderbuffer_storage, EXT, OES) \
  FRAMELENS_GL_ALIASES_3(X, glRenderbufferStorageMultisample, renderbuffer_storage_multisample, \
                         EXT, NV, ANGLE) \
  FRAMELENS_GL_0(X, Renames, glTexImage2DMultisample) \
  FRAMELENS_GL_0(X, Renames, glTexImage3D) \
  FRAMELENS_GL_1(X, Renames, glNamedRenderbufferStorage, EXT) \
  FRAMELENS_GL_1(X, Renames, glNamedRenderbufferStorageMultisample, EXT) \
  FRAMELENS_GL_1(X, Labels, glObjectLabel, KHR)

#define FRAMELENS_GL_QUERY_ENTRIES(X) \
  FRAMELENS_GL_ALIASES_2(X, glBeginQuery, begin_query, ARB, EXT) \
  FRAMELENS_GL_ALIASES_2(X, glEndQuery, end_query, ARB, EXT) \
  X(glBeginQueryIndexed, begin_query_indexed) \
  X(glEndQueryIndexed, end_query_indexed) \
  FRAMELENS_GL_ALIASES_1(X, glQueryCounter, query_counter, EXT) \
  X(glBeginOcclusionQueryNV, begin_occlusion_query_nv) \
  FRAMELENS_GL_ALIASES_2(X, glDeleteQueries, delete_queries, ARB, EXT) \
  FRAMELENS_GL_ALIASES_2(X, glGetQueryiv, get_query, ARB, EXT) \
  X(glGetQueryIndexediv, get_query_indexed) \
  FRAMELENS_GL_2(X, NamesQuery, glIsQuery, ARB, EXT) \
  FRAMELENS_GL_2(X, NamesQuery, glGetQueryObjectiv, ARB, EXT) \
  FRAMELENS_GL_2(X, NamesQuery, glGetQueryObjectuiv, ARB, EXT) \
  FRAMELENS_GL_1(X, NamesQuery, glGetQueryObjecti64v, EXT) \
  FRAMELENS_GL_1(X, NamesQuery, glGetQueryObjectui64v, EXT) \
  FRAMELENS_GL_0(X, NamesQuery, glGetQueryBufferObjectiv) \
  FRAMELENS_GL_0(X, NamesQuery, glGetQueryBufferObjectuiv) \
  FRAMELENS_GL_0(X, NamesQuery, glGetQueryBufferObjecti64v) \
  FRAMELENS_GL_0(X, NamesQuery, glGetQueryBufferObjectui64v) \
  FRAMELENS_GL_1(X, NamesQuery, glBeginConditionalRender, NV)

#define FRAMELENS_GL_ENTRIES(X) \
  FRAMELENS_GL_WINDOW_ENTRIES(X) FRAMELENS_GL_WORK_ENTRIES(X) \
  FRAMELENS_GL_OBJECT_ENTRIES(X) FRAMELENS_GL_QUERY_ENTRIES(X)
// clang-format on
