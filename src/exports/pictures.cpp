#include "exports/pictures.h"

#include <numeric>

#include "analysis/hitches/slow_frames.h"
#include "analysis/table.h"
#include "base/saturated.h"
#include "base/text.h"
#include "exports/writers.h"

namespace framelens::exports {
namespace {

constexpr double kPictureWidth = 1200;
constexpr int kRowHeight = 17;
constexpr int kTitleHeight = 28;
constexpr double kCharacterWidth = 7.25;  // Of a monospaced font of 12 pixels.
constexpr double kNarrowestBox = 0.1;

std::string picture(int height, std::string_view title, std::string_view body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" font-family="monospace" )"
      R"(font-size="12" role="img"><rect width="{0}" height="{1}" fill="#fff"/>)"
      R"(<text x="4" y="18" font-size="14">{2}</text>)"
      "\n{3}</svg>\n",
      kPictureWidth, height, markup_text(title), body);
}

struct FlameBox {
  int64_t start = 0;
  int64_t weight = 0;  // With all above it.
  int64_t next = 0;    // Where its next child starts.
  int depth = 0;
};

// Siblings stand in the order of their names, so that two graphs can be compared.
std::vector<FlameBox> place_boxes(const StackTree& tree) {
  const std::vector<StackNode>& nodes = tree.nodes;
  std::vector<FlameBox> boxes(nodes.size());
  for (size_t i = nodes.size(); i-- > 1;) {
    add_saturated(boxes[i].weight, tree.weight_of(nodes[i]));
    add_saturated(boxes[nodes[i].parent].weight, boxes[i].weight);
  }
  std::vector<uint32_t> order(nodes.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, {},
                    [&](uint32_t i) { return std::tie(nodes[i].parent, nodes[i].frame); });
  for (const uint32_t i : order) {
    FlameBox& parent = boxes[nodes[i].parent];
    boxes[i] = {parent.next, boxes[i].weight, parent.next, parent.depth + 1};
    add_saturated(parent.next, boxes[i].weight);
  }
  return boxes;
}

std::string colour_of(const StackFrame& frame, bool is_root) {
  if (is_root || frame.is_thread) return "#d5d9de";
  uint32_t hash = 0;
  for (const char c : frame.name) hash = hash * 31 + static_cast<uint8_t>(c);
  return fmt::format("#{:02x}{:02x}{:02x}", 240 + hash % 16, 135 + hash / 16 % 85,
                     70 + hash / 2048 % 45);
}

}  // namespace

std::string markup_text(std::string_view text) {
  const std::string plain = printable(text);
  std::string markup;
  for (size_t i = 0; i < plain.size(); ++i) {
    const std::string_view next = std::string_view(plain).substr(i, 3);
    if (next == "\uFFFE" || next == "\uFFFF") {  // XML allows neither.
      markup += "\uFFFD";
      i += 2;
    } else if (std::string_view("&<>\"'").find(plain[i]) != std::string_view::npos) {
      markup += fmt::format("&#{};", int{plain[i]});
    } else {
      markup += plain[i];
    }
  }
  return markup;
}

std::string flame_graph(const StackTree& tree, std::string_view title) {
  const std::vector<FlameBox> boxes = place_boxes(tree);
  const auto pixels = [&](int64_t weight) {
    return kPictureWidth * analysis::share_of(weight, boxes[0].weight);
  };
  int deepest = 0;
  for (const FlameBox& box : boxes) {
    if (pixels(box.weight) >= kNarrowestBox) deepest = std::max(deepest, box.depth);
  }
  std::string body;
  for (size_t i = 0; i < boxes.size(); ++i) {
    const FlameBox& box = boxes[i];
    const double width = pixels(box.weight);
    if (width < kNarrowestBox) continue;
    const StackFrame& frame = tree.nodes[i].frame;
    const std::string name = i == 0 ? "all" : printable(frame.name);
    const int y = kTitleHeight + (deepest - box.depth) * kRowHeight;
    body += fmt::format(
        R"(<g><title>{} ({}, {})</title><rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)",
        markup_text(name), tree.format_weight(box.weight), format_share(width / kPictureWidth),
        pixels(box.start), y, width - (width > 3 ? 0.5 : 0), kRowHeight - 1,
        colour_of(frame, i == 0));
    if (const double room = (width - 6) / kCharacterWidth; room >= 3) {
      body += fmt::format(R"(<text x="{:.2f}" y="{}">{}</text>)", pixels(box.start) + 3, y + 12,
                          markup_text(shorten(name, static_cast<size_t>(room))));
    }
    body += "</g>\n";
  }
  return picture(kTitleHeight + (deepest + 1) * kRowHeight,
                 fmt::format("{}: {}", title, tree.describe()), body);
}

// A bar is as high as the slowest of its frames, so no spike is lost.
std::string frame_chart(const analysis::Query& query) {
  constexpr size_t kMostBars = 600;
  constexpr int kHeight = 130;
  const auto duration_ns = [&](size_t frame) { return query.frames[frame].time.duration_ns(); };
  std::vector<size_t> chosen;
  for (size_t i = 1; i < query.frames.size(); ++i) {
    if (query.selects(query.frames[i]) && !query.frames[i].follows_loss) chosen.push_back(i);
  }
  if (chosen.empty()) return {};
  const analysis::SlowFrames slow_frames(query.frames, query.request.budget_ns);
  const int64_t worst_ns = duration_ns(std::ranges::max(chosen, {}, duration_ns));
  const size_t bars = std::min(chosen.size(), kMostBars);
  const double width = kPictureWidth / static_cast<double>(bars);
  std::string body;
  for (size_t bar = 0; bar < bars; ++bar) {
    const size_t first = bar * chosen.size() / bars;
    const size_t frame =
        std::ranges::max(std::span(chosen).subspan(first, (bar + 1) * chosen.size() / bars - first),
                         {}, duration_ns);
    const double height = kHeight * analysis::share_of(duration_ns(frame), worst_ns);
    body += fmt::format(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}">)"
                        "<title>frame {}: {}</title></rect>\n",
                        static_cast<double>(bar) * width, kTitleHeight + kHeight - height,
                        width * 0.85, height, slow_frames.is_hitch(frame) ? "#d6453d" : "#4a86c5",
                        frame, format_duration(duration_ns(frame)));
  }
  return picture(kTitleHeight + kHeight,
                 fmt::format("Frames {} to {}, of up to {}. Hitches are red.", chosen.front(),
                             chosen.back(), format_duration(worst_ns)),
                 body);
}

Result<std::string> write_flame_graph(const Job& job, Output& output) {
  const auto tree = stack_tree(job, false);
  if (!tree) return tree.error();
  output.add(flame_graph(*tree, file_name_of(job.title)));
  return tree->describe();
}

}  // namespace framelens::exports
