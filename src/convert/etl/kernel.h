// The kernel logger's processes, threads, images, context switches and samples.
#pragma once

#include "convert/etl/records.h"

namespace framelens::convert::etl {

// What a record refers to may be described after it, so nothing is written until all are known.
class Kernel {
 public:
  Kernel(const LogFile& file, Builder& builder) : file_(file), builder_(builder) {}

  // Returns whether it was understood.
  bool take(const Record& record);
  void write();

 private:
  using Addresses = std::vector<uint64_t>;  // The innermost first.
  struct Image {
    uint64_t size = 0;
    uint32_t module = 0;
  };
  struct Switch {
    int64_t time_ns;
    uint32_t tid;
    uint16_t cpu;
    capture::ThreadState state;
  };
  struct Sample {
    int64_t time_ns;
    uint32_t tid;
    uint16_t cpu;
    uint64_t address;
  };
  // The kernel's or the user's part of a stack, or the key under which it is given later.
  struct StackPart {
    int64_t logged_ns;
    Addresses addresses;
    std::optional<uint64_t> key;
  };

  bool take_process(const Record& record, capture::ByteReader& in);
  bool take_thread(const Record& record, capture::ByteReader& in);
  bool take_image(const Record& record, capture::ByteReader& in);
  bool take_switch(const Record& record, capture::ByteReader& in);
  bool take_sample(const Record& record, capture::ByteReader& in);
  bool take_stack(const Record& record, capture::ByteReader& in);

  uint32_t process_of(uint32_t tid, int64_t time_ns) const;
  uint32_t location_of(uint32_t pid, int64_t time_ns, uint64_t address);
  Addresses stack_of(const Sample& sample) const;
  bool is_kernels(uint64_t address) const { return address >> (8 * pointer_bytes_ - 1) != 0; }

  const LogFile& file_;
  Builder& builder_;
  size_t pointer_bytes_ = 8;
  // Ids, addresses and keys are given out again, so each has a history.
  std::map<uint32_t, std::map<int64_t, uint32_t>> processes_;  // By thread.
  std::map<std::pair<uint32_t, uint64_t>, std::map<int64_t, Image>> images_;
  std::map<uint64_t, std::map<int64_t, Addresses>> keyed_stacks_;
  std::map<std::pair<int64_t, uint32_t>, std::vector<StackPart>> stacks_;  // By time and thread.
  std::vector<Switch> switches_;
  std::vector<Sample> samples_;
};

}  // namespace framelens::convert::etl
