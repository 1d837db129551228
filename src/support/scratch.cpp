#include "support/scratch.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "support/files.h"

namespace uir {
namespace {

std::string temporary_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

// A signal handler may not read a folder, but it may start a program that does.
void remove_in_handler(const std::string& folder) {
  const pid_t child = fork();
  if (child == 0) {
    execl("/bin/sh", "sh", "-c", "command -p rm -rf -- \"$0\"", folder.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  if (child > 0) waitpid(child, nullptr, 0);
}

}  // namespace

ScratchFolder::ScratchFolder() : ScratchFolder(temporary_folder()) {}

ScratchFolder::ScratchFolder(const std::string& parent)
    : remover_([this] { remove_in_handler(path_); }) {
  const InterruptsHeld held;
  std::string name = parent + "/uir-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw cannot("make a temporary folder in", parent);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace uir
