// The pipe of `mlc.sh render` in one process. Each pass reads the text that the one before it
// printed, so it does just what its tool would, and a user's command can take its place.
#pragma once

#include <functional>

#include "driver/passes.h"

namespace uir {

// Every pass's options, with -O and --pass.
void add_pipeline_options(cli::Tool& tool, PassOptions& options);

// The result's program is read back from its text, without the data in its url= files. A fault is
// thrown as InvalidProgram, with the text that it is in.
PassResult run_pass(const Pass& pass, Program program, const PassOptions& options);

// `after_each` sees each pass's result, and gives false to stop there.
using AfterPass = std::function<bool(const Pass&, PassResult&)>;
Program run_passes(Program program, const PassOptions& options, const AfterPass& after_each = {});

// The last stage. It throws in the same way.
EmittedC run_emitter(Program program, const PassOptions& options);

}  // namespace uir
