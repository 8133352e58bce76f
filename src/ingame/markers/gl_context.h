// What the current OpenGL or OpenGL ES context offers markers. A loader may return functions that
// the context lacks, and a wrong call sets the game's error flag, so versions and extensions
// decide.
#pragma once

#include <GL/glcorearb.h>

#include "ingame/markers/device.h"

namespace framelens::markers {

struct GlContext {
  // Fills in `description` too.
  Problem load(FramelensGlLoader loader, const Settings& settings, Description& description);

  GLint integer(GLenum name) const;
  GLuint active_query(GLenum target) const;
  bool has_active_occlusion_query() const;

  PFNGLGETINTEGERVPROC GetIntegerv = nullptr;
  PFNGLFLUSHPROC Flush = nullptr;
  PFNGLFINISHPROC Finish = nullptr;
  PFNGLGENQUERIESPROC GenQueries = nullptr;
  PFNGLDELETEQUERIESPROC DeleteQueries = nullptr;
  PFNGLBEGINQUERYPROC BeginQuery = nullptr;
  PFNGLENDQUERYPROC EndQuery = nullptr;
  PFNGLGETQUERYIVPROC GetQueryiv = nullptr;
  PFNGLGETQUERYOBJECTUIVPROC GetQueryObjectuiv = nullptr;
  // Null without timer queries.
  PFNGLQUERYCOUNTERPROC QueryCounter = nullptr;
  PFNGLGETQUERYOBJECTUI64VPROC GetQueryObjectui64v = nullptr;
  PFNGLGETINTEGER64VPROC GetInteger64v = nullptr;
  // Null unless results can go to a query buffer.
  PFNGLBINDBUFFERPROC BindBuffer = nullptr;

  // Those that the context has, and zeros. One query may be active among them all.
  std::array<GLenum, 3> occlusion_targets{};
  bool counts_samples = false;
};

}  // namespace framelens::markers
