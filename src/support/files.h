// Whole files, in and out. These functions throw FileError.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace uir {

constexpr size_t kMostFileBytes = size_t{1} << 30;

// Exit 2. The message is "FILE: what went wrong".
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "FILE: cannot VERB it: ", and what errno says.
FileError cannot(std::string_view verb, std::string_view name);

// The bytes of a file, or of stdin for "-".
std::string read_file(const std::string& path, size_t most_bytes = kMostFileBytes);

// Writes a file, or stdout for "-". A regular file is either replaced whole or left as it was, and
// keeps its mode. Through a symbolic link, it is the file behind the link that is written.
void write_file(const std::string& path, std::string_view bytes);

// Files that are replaced together or not at all.
class FileBatch {
 public:
  FileBatch();
  ~FileBatch();

  // As write_file, but a regular file does not change until `commit`.
  void add(const std::string& path, std::string_view bytes);
  void commit();

 private:
  class Draft;

  std::vector<std::unique_ptr<Draft>> drafts_;
};

// Throws what write_file would throw, short of a full disk, and changes nothing.
void require_writable(const std::string& path);

// Whether both paths lead to one regular file, or would once it is written.
bool is_same_file(const std::string& a, const std::string& b);

// Makes a folder and those above it, unless they are there.
void make_folders(const std::string& path);

}  // namespace uir
