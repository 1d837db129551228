// What a CUDA file has ahead of its kernels: headers, macros and helpers.
#pragma once

#include "emit/c/helpers.h"
#include "emit/emit.h"
#include "emit/prepare/plan.h"

namespace uir::emit {

Code cuda_prelude(const Plan& plan, const EmitOptions& options, Needs needs);

}  // namespace uir::emit
