#include "driver/compile.h"

#include "loops/nest/linearize.h"
#include "loops/rangeify/rangeify.h"
#include "loops/simplify/simplify.h"

namespace uir {

LoadedKernel compile(Program program, const NativeOptions& options) {
  Nest nest = linearize(options.optimize ? simplify(std::move(program)) : std::move(program));
  keep_only_buffers(nest);
  if (options.optimize) {
    nest = tune(std::move(nest), options.render, EmitFrom::Nest).nest;
  } else {
    rangeify(nest);
  }
  return {emit_c(nest, options.render.emit_options(nest.program.header)).code,
          nest.program.buffers.size()};
}

}  // namespace uir
