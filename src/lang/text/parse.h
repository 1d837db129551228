// From bytes to statements: decoding, the pipe's comments, then one dialect's reader.
#pragma once

#include <memory>

#include "lang/text/diagnostic.h"
#include "lang/text/input.h"

namespace uir {

// Sets source->text from UTF-8, or from UTF-16 that starts with its mark. If every line ends in CR,
// those become LF. Throws InvalidProgram.
void decode(std::string bytes, const std::shared_ptr<Source>& source);

// Adds syntax errors to `errors` and carries on past them. Throws InvalidProgram if there is no
// text to read at all, and UpstreamFailure (lang/text/pipe.h). `defaults` serves where neither the
// flags nor the text's own header speak.
std::shared_ptr<const Source> parse(Input input, Diagnostics& errors, const Header& defaults = {});

bool has_byte_order_mark(std::string_view bytes);

}  // namespace uir
