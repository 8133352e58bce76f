#include "merge/replacement.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/text.h"
#include "capture/magic.h"

namespace framelens::merge {

Result<Replacement> Replacement::begin(const std::string& path) {
  const auto cannot_write = [&] {
    return fail("cannot write {}: {}. Choose another place with -o.", printable(path),
                errno_text(errno));
  };
  Replacement output;
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    output.file_ = UniqueFd(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!output.file_) return cannot_write();
    return output;
  }
  if (exists) {
    output.lock_ = UniqueFd(open(path.c_str(), O_RDWR | O_CLOEXEC));
    if (!output.lock_) return cannot_write();
    if (flock(output.lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      return fail("{} is being written. Stop that, or choose another file with -o.",
                  printable(path));
    }
    if (old.st_size > 0 && !path.ends_with(".flens") && !capture::starts_as_capture(path)) {
      return fail("{} exists and is not a capture. Remove it, or choose another file with -o.",
                  printable(path));
    }
  }

  std::error_code error;
  std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) target = path;
  output.target_ = target;
  output.draft_ = target.replace_filename(fmt::format(".framelens-{}.tmp", gettid()));
  // A file without a name leaves nothing behind, however the merge ends.
  output.file_ =
      UniqueFd(open(target.replace_filename(".").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  if (!output.file_) {
    output.file_ =
        UniqueFd(open(output.draft_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666));
    output.draft_is_named_ = true;
  }
  if (!output.file_) return cannot_write();
  if (exists) {
    (void)!fchown(output.file_.get(), old.st_uid, old.st_gid);
    fchmod(output.file_.get(), old.st_mode);
  }
  return output;
}

Replacement::~Replacement() {
  if (file_ && draft_is_named_) unlink(draft_.c_str());
}

UniqueFd Replacement::duplicate() const { return UniqueFd(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0)); }

std::string Replacement::draft_path() const {
  return target_.empty() ? std::string() : fmt::format("/proc/self/fd/{}", file_.get());
}

Status Replacement::commit() {
  if (target_.empty()) return {};
  if (fsync(file_.get()) != 0) return Error{errno_text(errno)};
  if (!draft_is_named_ &&
      linkat(AT_FDCWD, draft_path().c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    return Error{errno_text(errno)};
  }
  draft_is_named_ = true;
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) return Error{errno_text(errno)};
  draft_is_named_ = false;
  return {};
}

}  // namespace framelens::merge
