// Any bytes, read as .rules, give rules or diagnostics. Rules are listed as text that reads back.
#include <cstdint>
#include <string>

#include "lang/text/diagnostic.h"
#include "loops/simplify/rule_set.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace uir;
  std::string listed;
  try {
    listed = list_rules(read_rules(std::string(data, data + size), "fuzz.rules"));
  } catch (const InvalidProgram& error) {
    format_diagnostics(*error.source, error.errors);
    return 0;
  }
  read_rules(listed, "listed.rules");
  return 0;
}
