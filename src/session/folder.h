// The sessions' side of the runtime folder. Each has three files there: its socket, its invitation,
// and an entry, which it keeps locked for as long as it lives.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "session/message.h"

namespace framelens::session {

struct Entry {
  std::string stem;  // Of its files' names.
  bool is_running = false;
  Message facts;
};

class Folder {
 public:
  // The one that the environment chooses. If it is missing and not `make`, it has no entries.
  static Result<Folder> open(bool make);

  const std::string& path() const { return path_; }
  const std::string& control_name() const { return control_name_; }

  std::vector<Entry> entries() const;
  std::optional<Entry> find(const std::string& name) const;
  // Does nothing if a session of that name has started since.
  void remove_ended(const Entry& entry) const;

  // Makes the entry, in place of one that has ended. It is locked while the descriptor is open.
  Result<UniqueFd> claim(const std::string& name) const;
  // For the entry's owner.
  Result<UniqueFd> listen(const std::string& name) const;
  Status invite(uint64_t key, const std::string& invitation) const;
  void withdraw(uint64_t key) const;
  void remove_own(const std::string& name) const;

  Result<UniqueFd> connect(const Entry& entry) const;

 private:
  UniqueFd lock() const;
  std::optional<Entry> read_entry(const std::string& stem) const;
  void remove_files(const Entry& entry) const;

  std::string path_;
  std::string control_name_;
  UniqueFd fd_;
};

// The key of a session's invitation, among the facts of its entry.
inline constexpr std::string_view kInvitationKey = "invitation";

}  // namespace framelens::session
