#include "record/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/text.h"
#include "capture/magic.h"
#include "capture/writer.h"
#include "record/options.h"

namespace framelens::record {
namespace {

// Leaves the position at 0, since the writer begins with the header too.
bool write_file_header(int file) {
  const std::string header = capture::file_header();
  return pwrite(file, header.data(), header.size(), 0) == std::ssize(header);
}

// The file is a capture before it has a name, so a recorder that is killed leaves none that is
// empty. Where the file system cannot do that, the caller's open() makes the file.
void create_as_capture(const std::string& path) {
  // Signals are not blocked yet, and a write beyond this limit raises one.
  if (rlimit limit{};
      getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(capture::FileHeader))
    return;
  const auto folder = std::filesystem::path(path).replace_filename(".");
  const UniqueFd file(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (!file || !write_file_header(file.get())) return;
  (void)!linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file.get()).c_str(), AT_FDCWD,
                path.c_str(), AT_SYMLINK_FOLLOW);
}

Error cannot_write(const std::string& path) {
  return fail("cannot write {}: {}. Choose another place with -o.", printable(path),
              errno_text(errno));
}

}  // namespace

Result<OutputFile> OutputFile::reserve(const std::optional<std::string>& path) {
  OutputFile output;
  output.path_ = path.value_or(kDefaultOutput);
  const char* name = output.path_.c_str();
  struct stat status{};
  const bool existed = lstat(name, &status) == 0;
  if (!existed) create_as_capture(output.path_);
  output.file_ = UniqueFd(open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (!output.file_ || fstat(output.file_.get(), &status) != 0) return cannot_write(output.path_);
  output.regular_ = S_ISREG(status.st_mode);
  if (!output.regular_) return output;

  if (flock(output.file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return fail("another recording is writing {}. Choose another file with -o.", printable(name));
  }
  if (status.st_size > 0 && !output.path_.ends_with(".flens") &&
      !capture::starts_as_capture(output.path_)) {
    return fail("{} exists and is not a capture. Remove it, or choose another file with -o.",
                printable(name));
  }
  output.created_ = !existed;
  output.keep_old_ = !path && existed && status.st_size > 0;
  return output;
}

OutputFile::~OutputFile() {
  if (file_ && created_) unlink(path_.c_str());
}

Result<UniqueFd> OutputFile::take() {
  if (keep_old_) {
    if (std::rename(path_.c_str(), (path_ + ".old").c_str()) != 0)
      return cannot_write(path_ + ".old");
    auto fresh = reserve(path_);
    if (!fresh) return fresh.error();
    return std::move(fresh->file_);
  }
  if (!regular_) return std::move(file_);
  if (ftruncate(file_.get(), sizeof(capture::FileHeader)) != 0) return cannot_write(path_);
  (void)write_file_header(file_.get());  // If this fails, the writer does too, and says so.
  return std::move(file_);
}

Result<std::string> claim_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return fail("{} is not a plain file, and this recording needs one", printable(path));
  }
  const auto reserved = OutputFile::reserve(path);
  if (!reserved) return reserved.error();
  std::error_code error;
  const std::string resolved = std::filesystem::canonical(path, error);
  return error ? path : resolved;
}

}  // namespace framelens::record
