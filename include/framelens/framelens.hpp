// C++ wrappers of the framelens SDK. <framelens/framelens.h> includes them, and describes the
// rules.
#include <framelens/framelens.h>

#ifndef FRAMELENS_FRAMELENS_HPP
#define FRAMELENS_FRAMELENS_HPP

namespace framelens {

// A view of a C string, or of anything with data() and size().
struct Text {
  Text(const char* text) : data(text), size(FRAMELENS_TERMINATED) {}
  template <typename String, typename = decltype(static_cast<const String*>(nullptr)->size())>
  Text(const String& text) : data(text.data()), size(text.size()) {}

  const char* data;
  size_t size;
};

FRAMELENS_INLINE bool is_recording() { return framelens_is_recording() != 0; }
FRAMELENS_INLINE void frame() { framelens_frame(); }
FRAMELENS_INLINE void mark(Text text) { framelens_mark(text.data, text.size); }
FRAMELENS_INLINE void counter(Text name, double value) {
  framelens_counter(name.data, name.size, value);
}
FRAMELENS_INLINE void set_thread_name(Text name) { framelens_thread_name(name.data, name.size); }
FRAMELENS_INLINE FramelensZone begin_named_zone(FramelensSite* site, Text name) {
  return framelens_named_zone_begin(site, name.data, name.size);
}

// A zone as an object, for an engine's own profiling scope to hold. It ends when destroyed.
class Zone {
 public:
  __attribute__((always_inline)) explicit Zone(FramelensSite& site)
      : zone_(framelens_zone_begin(&site)) {}
  __attribute__((always_inline)) explicit Zone(Text name, FramelensSite* site = nullptr)
      : zone_(begin_named_zone(site, name)) {}
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  __attribute__((always_inline)) ~Zone() { framelens_zone_end(zone_); }

 private:
  FramelensZone zone_;
};

}  // namespace framelens

#endif  // FRAMELENS_FRAMELENS_HPP
