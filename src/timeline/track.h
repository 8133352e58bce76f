// One track of the timeline: rows of spans, or a counter's values.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/counter_series.h"
#include "model/spans.h"
#include "timeline/zoom_tree.h"

namespace framelens::timeline {

enum class Look : uint8_t {
  kNamed,  // Coloured by its name.
  kRunning,
  kReady,
  kBlocked,
  kFrame,
  kHitch,
  kDoubtful,  // Its time is known to be unreliable.
  kWaiting,   // In the stack of a blocked thread.
};

struct Label {
  std::string text;
  Look look = Look::kNamed;
};
using Labels = std::vector<Label>;

// Gives each distinct label one index.
class LabelTable {
 public:
  uint32_t index_of(std::string_view text, Look look = Look::kNamed);
  std::shared_ptr<const Labels> labels() const { return labels_; }

 private:
  std::shared_ptr<Labels> labels_ = std::make_shared<Labels>();
  std::map<Look, std::map<std::string, uint32_t, std::less<>>> indexes_;
};

// What is said about a span beyond its name and time.
struct Details {
  // Leaves out an empty value.
  void add(std::string_view name, std::string_view value);

  std::vector<std::pair<std::string, std::string>> facts;
  std::string_view file;
  uint32_t line = 0;
  std::string_view function;    // For which there may be callers and callees.
  std::optional<size_t> frame;  // That it is, in the chosen series.
};

// One span, or neighbours that are too small to be told apart. The longest stands for them.
struct Block {
  model::TimeRange time;
  const Label* label;
  size_t spans;
};

struct Swing {
  void extend(const Swing& next);

  model::TimeRange time;
  double least;
  double most;
  double last;
};

// From the thread that submitted GPU work to its start.
struct Arrow {
  int64_t from_ns;
  int64_t to_ns;
  uint32_t thread;
};

struct Track {
  enum class Kind : uint8_t { kSpans, kStates, kInstants, kCounter };
  struct Longest {
    void extend(const Longest& next) {
      time.end_ns = next.time.end_ns;
      // As one number, so that the choice is no branch.
      length_and_site = std::max(length_and_site, next.length_and_site);
    }

    model::TimeRange time;
    uint64_t length_and_site;
  };

  std::span<const model::Lane> rows() const {
    return borrowed_rows.empty() ? own_rows : borrowed_rows;
  }
  uint32_t label_index(uint32_t site) const {
    return label_of_site.empty() ? site : label_of_site[site];
  }
  const Label& label(uint32_t site) const { return (*labels)[label_index(site)]; }

  // Lays spans that may overlap into as few rows as it can, with the outer of two above the inner.
  void pack(std::vector<model::Span> spans);
  // Call it last, before either of the next two.
  void build_index();

  // At most two for each `grain_ns`.
  std::vector<Block> blocks(size_t row, model::TimeRange range, int64_t grain_ns) const;
  // At most one for each `grain_ns`, after the last value before the range.
  std::vector<Swing> swings(model::TimeRange range, int64_t grain_ns) const;

  std::string id;  // It stays the same while a capture grows.
  std::string name;
  Kind kind = Kind::kSpans;
  size_t usual_rows = 12;  // Shown until the user asks for all.

  // What a span's `site` stands for is up to the track.
  std::vector<model::Lane> own_rows;
  std::span<const model::Lane> borrowed_rows;
  std::shared_ptr<const Labels> labels;
  std::vector<uint32_t> label_of_site;  // Empty if a site is the index of its label.
  std::function<void(const model::Span&, Details&)> describe;
  std::vector<Arrow> arrows;  // In order of `from_ns`.
  int64_t longest_arrow_ns = 0;
  std::vector<analysis::CounterSeries::Point> points;

  std::vector<ZoomTree<Longest>> row_trees;
  ZoomTree<Swing> point_tree;
};

// The tracks of one thread or queue, or of one kind.
struct Group {
  // Indexes the track, and keeps it unless it is empty.
  void add(Track track);

  std::string id;
  std::string name;
  std::string detail;
  uint32_t tid = 0;
  std::optional<uint32_t> thread;  // In the capture, if it is a thread's group.
  bool starts_open = true;
  std::vector<std::shared_ptr<const Track>> tracks;
};

}  // namespace framelens::timeline
