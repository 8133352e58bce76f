#include "convert/etl/self_describing.h"

#include "convert/etl/records.h"

namespace framelens::convert::etl {
namespace {

using events::Field;
using events::Type;

constexpr uint8_t kMoreFollows = 0x80;
constexpr int kMostLevels = 8;

void skip_tags(capture::ByteReader& in) {
  while ((in.byte() & kMoreFollows) != 0) {
  }
}

// The loader of schemas drops a style that does not suit its type.
events::Style style_of(uint8_t out_type) {
  using enum events::Style;
  constexpr std::array kStyles{kPlain, kPlain, kCharacter, kBoolean, kHex,           kPid,
                               kTid,   kPort,  kIpv4,      kIpv6,    kSocketAddress, kPlain,
                               kPlain, kPlain, kHex,       kHex};
  return out_type < kStyles.size() ? kStyles.at(out_type) : kPlain;
}

bool read_field(capture::ByteReader& in, int level, std::vector<Field>& fields) {
  constexpr uint8_t kFixedCount = 0x20;
  constexpr uint8_t kCountInPayload = 0x40;
  constexpr uint8_t kCustom = kFixedCount | kCountInPayload;
  Field field{.name = take_narrow_text(in)};
  const uint8_t in_type = in.byte();
  const uint8_t out_type = (in_type & kMoreFollows) != 0 ? in.byte() : 0;
  if ((out_type & kMoreFollows) != 0) skip_tags(in);
  const auto detail = static_cast<uint8_t>(out_type & ~kMoreFollows);
  field.type = Type{static_cast<uint8_t>(in_type & 0x1F)};
  if (field.type == Type::kBinary) field.type = Type::kCountedBinary;

  using enum events::Extent::Kind;
  if (const int array = in_type & kCustom; array == kCustom) {
    in.take(in.fixed(2));
    field.type = Type::kCountedBinary;
  } else if (array == kFixedCount) {
    field.count = {kNumber, static_cast<uint32_t>(in.fixed(2))};
  } else if (array == kCountInPayload) {
    field.count = {level == 0 ? kField : kMember, static_cast<uint32_t>(fields.size())};
    fields.push_back({.name = field.name + "_count", .type = Type::kUInt16});
  }
  if (field.type == Type::kStruct) {
    for (int i = 0; i < detail; ++i) {
      if (level == kMostLevels || !read_field(in, level + 1, field.members)) return false;
    }
  } else {
    field.style = style_of(detail);
  }
  fields.push_back(std::move(field));
  return !in.failed() && fields.size() <= events::kMostFields;
}

}  // namespace

std::optional<events::EventSchema> read_event_metadata(std::string_view metadata) {
  capture::ByteReader in(metadata.substr(0, capture::ByteReader(metadata).fixed(2)));
  in.take(2);
  skip_tags(in);
  events::EventSchema event{.name = take_narrow_text(in)};
  while (!in.empty()) {
    if (!read_field(in, 0, event.fields)) return std::nullopt;
  }
  if (in.failed() || event.name.empty()) return std::nullopt;
  return event;
}

}  // namespace framelens::convert::etl
