// The rules that a diagnostic can name. Each is a heading of docs/language.md.
#pragma once

#include <string_view>

namespace uir::rule {

constexpr std::string_view kText = "text";
constexpr std::string_view kNames = "names";
constexpr std::string_view kLiterals = "literals";
constexpr std::string_view kAttributes = "attributes";
constexpr std::string_view kOps = "ops";
constexpr std::string_view kElementwise = "elementwise ops";
constexpr std::string_view kStackAndIndex = "stack and index";
constexpr std::string_view kAsserts = "asserts";
constexpr std::string_view kCalls = "calls";
constexpr std::string_view kBuffers = "buffers";
constexpr std::string_view kDataFiles = "data files";
constexpr std::string_view kMarks = "marks";
constexpr std::string_view kMemory = "memory";
constexpr std::string_view kVersions = "versions";
constexpr std::string_view kBounds = "bounds";
constexpr std::string_view kLoops = "loops";
constexpr std::string_view kPlacement = "placement";
constexpr std::string_view kOrder = "order";
constexpr std::string_view kThreads = "threads";
constexpr std::string_view kGpuAxes = "gpu axes";
constexpr std::string_view kDigitRule = "the digit rule";
constexpr std::string_view kMma = "i8 and mma";
constexpr std::string_view kKernelForm = "kernel form";
constexpr std::string_view kMovement = "movement ops";
constexpr std::string_view kReduce = "reduce";
constexpr std::string_view kSugar = "sugar";
constexpr std::string_view kGradients = "gradients";
constexpr std::string_view kRuntimeErrors = "runtime errors";
constexpr std::string_view kOutputs = "outputs";
constexpr std::string_view kDialects = "dialects";
constexpr std::string_view kTestFiles = "test files";
constexpr std::string_view kPipes = "pipes";
constexpr std::string_view kLimits = "limits";

}  // namespace uir::rule
