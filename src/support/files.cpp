// A regular file is written under another name and then renamed, so that neither a reader nor a
// failure ever sees half of it.
#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>
#include <tuple>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "support/interrupts.h"

namespace uir {
namespace {

namespace fs = std::filesystem;

std::string read_all(int descriptor, std::string_view name, size_t most_bytes) {
  const auto require_within_limit = [&](size_t size) {
    if (size <= most_bytes) return;
    throw FileError(
        fmt::format("{}: it is larger than the file size limit, {} bytes", name, most_bytes));
  };
  std::string bytes;
  if (struct stat status{}; fstat(descriptor, &status) == 0) {
    require_within_limit(status.st_size);
    bytes.reserve(status.st_size);
  }
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(descriptor, chunk.data(), chunk.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw cannot("read", name);
    require_within_limit(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  return bytes;
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    // The reader has seen enough. This is reached only where SIGPIPE is ignored.
    if (count < 0 && errno == EPIPE) return;
    if (count < 0) throw cannot("write", name);
    bytes.remove_prefix(count);
  }
}

void write_device(const std::string& path, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) throw cannot("write", path);
  const absl::Cleanup closer = [=] { close(descriptor); };
  write_all(descriptor, bytes, path);
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_same(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// The N of /dev/fd/N, under any name of that folder.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code absent;
  int number = 0;
  const bool is_one = absl::SimpleAtoi(path.filename().string(), &number) &&
                      fs::equivalent(path.parent_path(), "/dev/fd", absent);
  return is_one ? std::optional(number) : std::nullopt;
}

// Follows symbolic links, also to a file that is not there yet, but not out of /dev/fd.
fs::path behind_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMostLinks && fs::is_symlink(path, error) && !descriptor_named(path); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

// Replacing the file behind /dev/stderr would lose what a log already holds, and all that follows.
// So a descriptor that the shell has opened is written as it is.
enum class Sink : uint8_t { Stdout, Descriptor, Device, RegularFile };

Sink sink_for(const std::string& path) {
  if (path == "-") return Sink::Stdout;
  const std::optional<struct stat> file = status_of(path);
  if (!file && errno == ENOENT && !path.empty()) return Sink::RegularFile;
  if (file && S_ISDIR(file->st_mode)) errno = EISDIR;
  if (!file || S_ISDIR(file->st_mode)) throw cannot("write", path);
  if (struct stat out{}; fstat(STDOUT_FILENO, &out) == 0 && is_same(out, *file))
    return Sink::Stdout;
  if (descriptor_named(behind_links(path))) return Sink::Descriptor;
  return S_ISREG(file->st_mode) ? Sink::RegularFile : Sink::Device;
}

}  // namespace

// The new contents of a regular file, beside it.
class FileBatch::Draft {
 public:
  explicit Draft(std::string path) : path_(std::move(path)), target_(behind_links(path_)) {
    static size_t count = 0;
    const std::optional<struct stat> old = status_of(path_);
    const InterruptsHeld held;
    std::string name;
    do {
      name = target_.parent_path() / fmt::format(".uir-{}-{}.tmp", getpid(), count++);
      descriptor_ = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    } while (descriptor_ < 0 && errno == EEXIST);
    if (descriptor_ < 0) throw cannot("write", path_);
    name_ = name;
    if (!old) return;
    std::ignore = fchown(descriptor_, old->st_uid, old->st_gid);  // where we are allowed to
    fchmod(descriptor_, old->st_mode);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (descriptor_ >= 0) close(descriptor_);
    unlink(name_.c_str());
  }

  void fill(std::string_view bytes) {
    write_all(descriptor_, bytes, path_);
    if (close(std::exchange(descriptor_, -1)) != 0) throw cannot("write", path_);
  }

  void put_in_place() const {
    if (rename(name_.c_str(), target_.c_str()) != 0) throw cannot("write", path_);
  }

 private:
  std::string path_;
  fs::path target_;
  std::string name_;
  int descriptor_ = -1;
  OnInterrupt remover_{[this] { unlink(name_.c_str()); }};
};

FileBatch::FileBatch() = default;
FileBatch::~FileBatch() = default;

void FileBatch::add(const std::string& path, std::string_view bytes) {
  switch (sink_for(path)) {
    case Sink::Stdout: write_all(STDOUT_FILENO, bytes, "<stdout>"); break;
    case Sink::Descriptor: write_all(*descriptor_named(behind_links(path)), bytes, path); break;
    case Sink::Device: write_device(path, bytes); break;
    case Sink::RegularFile: drafts_.emplace_back(std::make_unique<Draft>(path))->fill(bytes); break;
  }
}

void FileBatch::commit() {
  const InterruptsHeld held;
  for (const std::unique_ptr<Draft>& draft : drafts_) draft->put_in_place();
  drafts_.clear();
}

FileError cannot(std::string_view verb, std::string_view name) {
  return FileError{fmt::format("{}: cannot {} it: {}", name, verb, std::strerror(errno))};
}

std::string read_file(const std::string& path, size_t most_bytes) {
  if (path == "-") return read_all(STDIN_FILENO, "<stdin>", most_bytes);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw cannot("read", path);
  const absl::Cleanup closer = [=] { close(descriptor); };
  return read_all(descriptor, path, most_bytes);
}

void write_file(const std::string& path, std::string_view bytes) {
  FileBatch batch;
  batch.add(path, bytes);
  batch.commit();
}

void require_writable(const std::string& path) {
  const Sink sink = sink_for(path);
  if (sink == Sink::RegularFile) FileBatch().add(path, "");
  // Writing nothing fails if the descriptor is only for reading.
  if (sink == Sink::Descriptor && write(*descriptor_named(behind_links(path)), "", 0) != 0)
    throw cannot("write", path);
  if (sink == Sink::Device && access(path.c_str(), W_OK) != 0) throw cannot("write", path);
}

bool is_same_file(const std::string& a, const std::string& b) {
  const std::optional<struct stat> first = status_of(a);
  const std::optional<struct stat> second = status_of(b);
  if (first || second)
    return first && second && S_ISREG(first->st_mode) && is_same(*first, *second);
  const fs::path one = behind_links(a);
  const fs::path other = behind_links(b);
  std::error_code no_folder;
  return one.filename() == other.filename() &&
         fs::equivalent(one.parent_path() / ".", other.parent_path() / ".", no_folder);
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(fs::path(path) / ".", error);
  if (error) throw FileError(fmt::format("{}: cannot make the folder: {}", path, error.message()));
}

}  // namespace uir
