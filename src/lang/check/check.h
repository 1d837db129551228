// From text to a valid program.
#pragma once

#include <memory>
#include <string_view>

#include "ir/program.h"
#include "lang/text/diagnostic.h"
#include "lang/text/input.h"

namespace uir {

struct CheckOptions {
  bool fetch = false;  // may download a buffer's https url
  bool reads_data_files = true;
  // Otherwise their files need only be there, in the right size. Whoever reads one hashes it.
  bool hashes_constants = false;
};

// Parses and checks. Throws InvalidProgram with every independent error, or UpstreamFailure
// (lang/text/pipe.h). `warnings`, if given, gets those that no earlier tool in the pipe has shown.
Program read_program(Input input, const CheckOptions& options = {},
                     Diagnostics* warnings = nullptr);
// The same, for text in hand. `header` serves where the text has none.
Program read_program(std::string_view text, const Header& header = {});

// Checks a text that `parse` found no fault with.
Program check_source(const std::shared_ptr<const Source>& source, const CheckOptions& options = {});

// Only parses. But a syntax error ends the pipe, so then it throws the checker's errors too.
std::shared_ptr<const Source> read_source(Input input, const CheckOptions& options = {});

// Warnings that depend on what a tool is about to do: none, or one.
Diagnostics warn_if_no_asserts(const Program& program);
Diagnostics warn_if_nothing_stored(const Program& program);

}  // namespace uir
