// Any bytes, read as .uir at each level of the language, give a program or diagnostics. A program
// prints as text that is valid too. Any other exception, like any crash, is a finding.
#include <cstdint>
#include <string>

#include "lang/check/check.h"
#include "lang/text/pipe.h"
#include "lang/text/print.h"

namespace {

using namespace uir;

void read_as(const std::string& bytes, Dialect dialect, int week) {
  const CheckOptions options{.reads_data_files = false};
  std::string printed;
  try {
    Diagnostics warnings;
    const Program program =
        read_program({.bytes = bytes, .dialect = dialect, .week = week}, options, &warnings);
    format_diagnostics(*program.source, warnings);
    printed = print_program(program);
  } catch (const InvalidProgram& error) {
    format_diagnostics(*error.source, error.errors);
    format_listing(*error.source, error.errors);
    return;
  } catch (const UpstreamFailure&) {
    return;
  }
  read_program({.bytes = printed}, options);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(data, data + size);
  read_as(bytes, Dialect::Classic, size % 2 == 0 ? kLastWeek : kDefaultWeek);
  read_as(bytes, Dialect::Cmu10411, size % 4 == 0 ? 1 : kDefaultWeek);
  return 0;
}
