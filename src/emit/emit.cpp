#include "emit/emit.h"

#include "emit/c/entry_points.h"
#include "emit/c/file.h"
#include "emit/prepare/explain.h"
#include "emit/prepare/profile.h"

namespace uir {

EmittedC emit_c(const Nest& nest, const EmitOptions& options) {
  emit::require_free_name(options.name);
  const emit::Plan plan(nest, options.target, options.fast_math);
  EmittedC c = emit::CFile(plan, options).print();
  if (options.explains) c.decisions = emit::decisions_in(plan);
  if (options.profiles) c.kernels = emit::describe_kernels(plan);
  return c;
}

}  // namespace uir
