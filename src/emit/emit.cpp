#include "emit/emit.h"

#include "emit/c/entry_points.h"
#include "emit/c/file.h"
#include "emit/prepare/explain.h"
#include "emit/prepare/profile.h"

namespace uir {

EmittedC emit_c(const Nest& nest, const EmitOptions& options) {
  emit::require_free_name(options);
  const emit::Plan plan(nest, options.target, options.fast_math);
  emit::Names names;
  std::optional<emit::Plan> narrow_plan;
  std::optional<emit::CFile> narrow_file;
  if (options.has_vector_fallback && !plan.target.narrower.empty() && !plan.vectors.holders.empty())
    narrow_file.emplace(narrow_plan.emplace(plan, target_named(plan.target.narrower)), options,
                        names);
  EmittedC c = emit::CFile(plan, options, names, narrow_file ? &*narrow_file : nullptr).print();
  if (options.explains) c.decisions = emit::decisions_in(plan);
  if (options.profiles) c.kernels = emit::describe_kernels(plan);
  return c;
}

}  // namespace uir
