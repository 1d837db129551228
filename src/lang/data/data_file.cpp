#include "lang/data/data_file.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "ir/error.h"
#include "lang/data/elements.h"
#include "lang/text/rules.h"
#include "lang/text/source.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/process.h"
#include "support/sha256.h"

namespace uir {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHttps = "https://";
constexpr size_t kDigestDigits = 64;

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool is_plain_segment(std::string_view segment) {
  return !segment.empty() && is_word_character(segment.front()) &&
         std::ranges::all_of(segment,
                             [](char c) { return is_word_character(c) || c == '.' || c == '-'; });
}

std::vector<std::string_view> segments_of(std::string_view url) {
  std::vector<std::string_view> segments;
  for (size_t start = 0; start <= url.size(); start += segments.back().size() + 1) {
    segments.push_back(url.substr(start, url.find('/', start) - start));
  }
  return segments;
}

// Empty if both are well formed.
std::string_view spelling_fault(std::string_view url, std::string_view digest) {
  if (digest.size() != kDigestDigits ||
      digest.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return "sha256= takes 64 lower-case hex digits";
  }
  const std::vector<std::string_view> segments = segments_of(url);
  if (std::ranges::count(segments, "..") > 0) return "url= may not step out of a folder with `..`";
  if (url.starts_with(kHttps)) {
    const bool printable = std::ranges::all_of(url, [](char c) { return c > ' ' && c <= '~'; });
    return printable && url != kHttps ? "" : "an https url continues in printable ASCII";
  }
  if (std::ranges::all_of(segments, is_plain_segment)) return "";
  return "url= takes https://... or a relative path, whose parts start with a letter, digit or _ "
         "and continue with those, . or -";
}

// The methods throw BadData, FileError or std::system_error.
class DataFile {
 public:
  DataFile(const Node& buffer, const BufferInfo& declared, const DataAccess& access)
      : buffer_(buffer), declared_(declared), access_(access) {}

  std::string bytes() const {
    return declared_.url.starts_with(kHttps) ? from_cache() : read_verified(local_path());
  }

  void find() const {
    const bool is_remote = declared_.url.starts_with(kHttps);
    if (is_remote && (access_.fetch || !fs::exists(cache_entry()))) {
      from_cache();
    } else {
      require_size(is_remote ? cache_entry() : local_path());
    }
  }

 private:
  fs::path cache_entry() const { return fs::path(cache_folder("data")) / declared_.sha256; }
  size_t size() const { return buffer_.size() * bytes_of(buffer_.dtype); }

  // The spelling of the url keeps it inside the folder, but a symbolic link could still lead out.
  fs::path local_path() const {
    const fs::path folder = access_.folder.empty() ? "." : access_.folder;
    if (!fs::exists(folder / declared_.url)) {
      throw BadData(access_.folder.empty() ? "is not in the program's folder"
                                           : "is not in the program's folder, " + access_.folder);
    }
    fs::path path = fs::canonical(folder / declared_.url);
    if (*path.lexically_relative(fs::canonical(folder)).begin() == "..") {
      throw BadData("is a link that leads out of the program's folder");
    }
    return path;
  }

  void require_size(const fs::path& path) const {
    if (!fs::is_regular_file(path)) throw BadData("is not a regular file");
    require_raw_size(fs::file_size(path), buffer_.dtype, buffer_.size());
  }

  std::string read_verified(const fs::path& path) const {
    require_size(path);
    std::string contents = read_file(path, size());
    require_digest(contents);
    return contents;
  }

  void require_digest(std::string_view contents) const {
    const std::string digest = sha256_of(contents);
    if (digest != declared_.sha256) {
      throw BadData("does not match sha256=\nits digest is " + digest);
    }
  }

  std::string from_cache() const {
    const std::string entry = cache_entry();
    if (fs::exists(entry)) {
      try {
        return read_verified(entry);
      } catch (const BadData& fault) {
        if (!access_.fetch) {
          throw BadData(fmt::format("{}\nthat is its copy in {}; --fetch downloads it again",
                                    fault.what(), entry));
        }
      }
    }
    if (!access_.fetch) throw BadData("has not been downloaded yet; pass --fetch to allow that");
    std::string contents = download();
    make_folders(cache_folder("data"));
    write_file(entry, contents);
    return contents;
  }

  // Into memory, so that nothing reaches the disk until it is known to be whole and right.
  std::string download() const {
    Ended curl =
        run_command({"curl", "--disable", "--silent", "--show-error", "--fail", "--globoff",
                     "--location", "--proto", "=https", "--connect-timeout", "30", "--speed-time",
                     "60", "--speed-limit", "1", "--url", declared_.url},
                    {.most_output = size()});
    if (curl.output.size() > size()) {
      throw BadData(fmt::format("has more than the {} bytes that the buffer takes", size()));
    }
    if (!curl.exited(0)) throw BadData("could not be downloaded\n" + curl.complaint());
    require_raw_size(curl.output.size(), buffer_.dtype, buffer_.size());
    require_digest(curl.output);
    return std::move(curl.output);
  }

  const Node& buffer_;
  const BufferInfo& declared_;
  const DataAccess& access_;
};

template <typename Use>
auto with_data_file(const Graph& graph, const Node& buffer, const DataAccess& access, Use use) {
  const BufferInfo& declared = graph.buffer(buffer);
  const auto invalid = [&](const std::string& message) {
    return InvalidInput(buffer.origin, rule::kDataFiles, message);
  };
  const std::string_view misspelled = spelling_fault(declared.url, declared.sha256);
  if (!misspelled.empty()) throw invalid(std::string(misspelled));
  try {
    return use(DataFile(buffer, declared, access));
  } catch (const BadData& fault) {
    throw invalid(fmt::format("{} {}", declared.url, fault.what()));
  } catch (const std::runtime_error& error) {
    throw invalid(fmt::format("{} cannot be read: {}", declared.url, error.what()));
  }
}

}  // namespace

std::vector<std::string> local_urls(const Source& source) {
  std::vector<std::string> urls;
  for (const Atom& atom : source.atoms) {
    if (atom.key != Key::Url) continue;
    const std::string_view url = source.at(atom.span);
    if (std::ranges::all_of(segments_of(url), is_plain_segment)) urls.emplace_back(url);
  }
  std::ranges::sort(urls);
  urls.erase(std::unique(urls.begin(), urls.end()), urls.end());
  return urls;
}

void verify_data_file(const Graph& graph, const Node& buffer, const DataAccess& access) {
  read_data_file(graph, buffer, access);
}

void find_data_file(const Graph& graph, const Node& buffer, const DataAccess& access) {
  with_data_file(graph, buffer, access, [](const DataFile& file) { file.find(); });
}

std::vector<uint32_t> read_data_file(const Graph& graph, const Node& buffer,
                                     const DataAccess& access) {
  return with_data_file(graph, buffer, access, [&](const DataFile& file) {
    return from_raw(file.bytes(), buffer.dtype, buffer.size());
  });
}

}  // namespace uir
