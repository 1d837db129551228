// The model's inputs and outputs become buffers here, with the walker in between.
#include "onnx/import.h"

#include <algorithm>

#include "ir/error.h"
#include "lang/data/elements.h"
#include "onnx/dimensions.h"
#include "onnx/listing.h"
#include "onnx/walker.h"
#include "support/files.h"

namespace uir::onnx {
namespace {

using Ports = google::protobuf::RepeatedPtrField<proto::Port>;

void require_port(const Ports& ports, std::string_view option, std::string_view kind,
                  const std::string& name) {
  if (std::ranges::count(ports, name, &proto::Port::name) > 0) return;
  throw UsageError(fmt::format("{}: the model has no {} {}", option, kind, shown(name)));
}

// A port may leave out its type, its shape or any size.
void require_as_declared(const proto::Port& port, const Tensor& x) {
  const proto::Port::TensorType& type = port.type().tensor();
  if (type.element_type() != 0 && element_type(type.element_type()).dtype != x.dtype)
    refuse("it is {}, but is declared {}", type_of(x), element_type(type.element_type()).name);
  if (!type.has_shape()) return;
  if (type.shape().axes_size() != x.rank())
    refuse("it is {}, but is declared with {} axes", type_of(x), type.shape().axes_size());
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::optional<int64_t> size = fixed_size(type.shape().axes(axis));
    if (size && size != x.shape[axis])
      refuse("it is {}, but axis {} is declared as {}", type_of(x), axis, *size);
  }
}

WideArray read_array(const std::string& path, DType dtype) {
  try {
    return wide_from_npy(read_file(path), dtype);
  } catch (const BadData& fault) {
    refuse("it {}", fault.what());
  }
}

class Importer {
 public:
  Importer(const proto::Model& model, const ImportOptions& options)
      : model_(model),
        graph_(model.graph()),
        options_(options),
        constants_(builder_, options.path),
        walker_(model, builder_, constants_, report_) {}

  Imported run() {
    check_options();
    if (!report_.attempt("the model", [&] { scope_.opset = standard_opset(model_.opsets(), 0); }))
      report_.require_no_faults();
    for (const proto::Port& input : graph_.inputs()) {
      if (options_.constants.contains(input.name())) add_constant(input);
    }
    // An output's buffer has first claim to its name.
    std::vector<Origin> output_origins;
    for (const proto::Port& output : graph_.outputs())
      output_origins.push_back(report_.add_statement(output.name()));
    walker_.add_weights(graph_, scope_);
    std::vector<std::string> notes = add_inputs();
    walker_.add_nodes(graph_.nodes(), scope_);
    for (int i = 0; i < graph_.outputs_size(); ++i) {
      const proto::Port& output = graph_.outputs(i);
      report_.attempt("output " + shown(output.name()),
                      [&] { add_output(output, output_origins[i]); });
    }
    report_.require_no_faults();
    for (const std::string& path : constants_.external_files()) options_.will_read(path);
    return {listing({model_, builder_, constants_, buffers_}, options_, report_), std::move(notes)};
  }

 private:
  void check_options() const {
    for (const auto& [input, file] : options_.constants)
      require_port(graph_.inputs(), "--const", "input", input);
    for (const auto& [output, input] : options_.in_place) {
      require_port(graph_.outputs(), "--in-place", "output", output);
      require_port(graph_.inputs(), "--in-place", "input", input);
    }
  }

  void add_constant(const proto::Port& port) {
    const std::string& path = options_.constants.at(port.name());
    Value& value = scope_.values[port.name()].emplace();
    builder_.graph().set_origin(report_.add_statement(port.name()).derived());
    report_.attempt("--const " + shown(path), [&] {
      const ElementType& type = element_type(port.type().tensor().element_type());
      WideArray array = read_array(path, type.dtype);
      require_as_declared(port, builder_.filled(type.dtype, array.shape, 0));
      value = {constants_.of(type.dtype, array.shape, std::move(array.elements)), type};
    });
  }

  // Old models list their weights among the inputs.
  std::vector<std::string> add_inputs() {
    std::vector<const proto::Port*> inputs;
    Dimensions dimensions(graph_, options_.dims);
    for (const proto::Port& port : graph_.inputs()) {
      if (!scope_.values.contains(port.name())) {
        inputs.push_back(&port);
      } else if (options_.constants.contains(port.name())) {
        dimensions.learn(port, scope_.values.at(port.name())->shape);
      }
    }
    std::vector<std::string> notes = dimensions.settle(inputs, report_);
    for (const proto::Port* port : inputs) {
      if (report_.attempt("input " + shown(port->name()), [&] { add_input(*port, dimensions); }))
        continue;
      scope_.values.emplace(port->name(), Value());
    }
    for (const auto& [output, input] : options_.in_place) {
      if (std::ranges::count(inputs, input, &proto::Port::name) == 0)
        throw UsageError(fmt::format("--in-place names {}, which is a constant", shown(input)));
    }
    return notes;
  }

  Memory new_buffer(Origin origin, DType dtype, const Shape& shape) {
    builder_.graph().set_origin(origin);
    Memory memory = builder_.buffer(dtype, shape);
    builder_.graph().set_origin(origin.derived());
    buffers_.push_back({memory, {.shape = shape}});
    return memory;
  }

  void add_input(const proto::Port& port, const Dimensions& dimensions) {
    if (!port.type().has_tensor()) refuse("only tensors are supported");
    const ElementType& type = element_type(port.type().tensor().element_type());
    const Memory memory =
        new_buffer(report_.add_statement(port.name()), type.dtype, dimensions.shape_of(port));
    buffers_.back().marks.input = port.name();
    scope_.define(port.name(), Value(memory.load(), type));
    for (const auto& [output, input] : options_.in_place) {
      if (input != port.name()) continue;
      if (buffers_.back().marks.output)
        throw UsageError(fmt::format("--in-place names {} twice", shown(input)));
      buffers_.back().marks.output = output;
      shared_[output] = buffers_.size() - 1;
      walker_.allow_overwriting(memory);
    }
  }

  void add_output(const proto::Port& port, Origin origin) {
    const Value value = scope_[port.name()];
    if (port.has_type() && !port.type().has_tensor()) refuse("only tensors are supported");
    require_as_declared(port, value);
    const auto shared = shared_.find(port.name());
    if (shared == shared_.end()) new_buffer(origin, value.dtype, value.shape);
    PortBuffer& buffer = shared == shared_.end() ? buffers_.back() : buffers_[shared->second];
    buffer.marks.output = port.name();
    if (shared != shared_.end()) {
      const Tensor held = buffer.memory.load();
      if (held.shape != value.shape || held.dtype != value.dtype)
        refuse("it is {}, so it cannot share a buffer with {}", type_of(value), type_of(held));
      if (held.node == value.node) return;
    }
    // The store belongs to the node that computes the value.
    if (!value.empty()) builder_.graph().set_origin(builder_.graph()[value.node].origin.derived());
    buffer.memory.store(value);
  }

  const proto::Model& model_;
  const proto::Graph& graph_;
  const ImportOptions& options_;
  Report report_;
  Builder builder_{Dialect::Cmu10411};
  Constants constants_;
  Walker walker_;
  Scope scope_;
  std::vector<PortBuffer> buffers_;
  std::map<std::string_view, size_t> shared_;  // by output: the buffer that it shares with an input
};

}  // namespace

Imported import_model(std::istream& file, const ImportOptions& options) {
  proto::Model model;
  if (!model.ParseFromIstream(&file) || model.graph().outputs().empty() || model.opsets().empty())
    throw Refused({"this is not an ONNX model, or it is cut off or damaged"});
  return Importer(model, options).run();
}

}  // namespace uir::onnx
