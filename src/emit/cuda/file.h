// The CUDA file as a whole: a __global__ function for each launch (kernels.cpp), and a host
// function that makes the launches (file.cpp). It uses only what the course's emulator has, but for
// what is under `#ifdef __CUDACC__`.
#pragma once

#include "emit/c/helpers.h"
#include "emit/emit.h"
#include "emit/print/statements.h"

namespace uir::emit {

class CudaFile : public Platform {
 public:
  CudaFile(const Plan& plan, const EmitOptions& options)
      : plan_(plan), graph_(plan.graph), options_(options), host_(plan, names_) {}

  EmittedC print() &&;

  std::string use(std::string_view name, Version /*version*/) override {
    return *needs_.emplace(name).first;
  }
  std::string unroll_directive(int64_t copies) const override {
    return copies == 1 ? "#pragma unroll 1" : "UIR_UNROLL";
  }
  Expr arena(DType dtype) const override;
  Expr weights(DType dtype) const override;
  std::string_view counter_type() const override { return "int"; }
  bool print_parallel_loop(const Statement& loop, BodyPrinter& caller) override;

 private:
  // file.cpp
  void reserve_names();
  Code entry_points();
  void declare_pointers();
  void print_block(const Block& block);
  void print_host_loop(const Statement& loop);
  void print_device_loop(const Statement& loop, const std::vector<DeviceCopy>& copies);
  void print_launch(NodeId first);
  void print_zeroing(NodeId alloc);
  void add(std::string_view text, NodeId source) {
    host_.innermost().add(text, plan_.line_of(source));
  }

  // kernels.cpp. It returns the function's name.
  std::string add_function(const Launch& launch, const Inputs& inputs);
  std::string add_parameter(const Launch& launch, NodeId input, BodyPrinter& body);
  void print_kernel(const Statement& kernel, int64_t threads, BodyPrinter& body);
  void name_counters(const Statement& kernel, BodyPrinter& body);
  void print_serial(const Launch& launch, BodyPrinter& body);
  void print_mma(const Statement& loops, BodyPrinter& body);
  // A kernel cannot be passed a pointer to these, and is told where in the weights they are.
  bool is_embedded(NodeId input) const {
    return plan_.constants.storage.contains(input) && !options_.weights_apart;
  }

  const Plan& plan_;
  const Graph& graph_;
  const EmitOptions& options_;
  Names names_;
  Needs needs_;
  Code functions_;
  Scope host_;
  std::map<NodeId, std::string> callees_;
  std::map<NodeId, std::string> arguments_;  // what the host calls each input now
  std::map<NodeId, std::string> slots_;  // what the function being printed calls its saved reads
};

}  // namespace uir::emit
