"""Cases for each family of docs/operators.md. Shapes and attributes are drawn at random."""

import numpy as np
from case import Case, bools, floats, integers, known, numbers, one_of, positives, random
from onnx import TensorProto, numpy_helper, parser

EDGES = np.array([0, -0.0, 1, -1, 0.5, -1.5, 2.5, 1e-30, 1e30, np.inf, -np.inf, np.nan], np.float32)
PAIRS = np.meshgrid(EDGES, EDGES)
END = 2**63 - 1


def arithmetic():
    for op in "Add Sub Mul Div Max Min".split():
        yield Case(op, floats(2, 1, 5), floats(3, 1))
        yield Case(op, integers(-99, 99, 4, 5), integers(1, 9, 5) * one_of(1, -1))
    for op in "Add Sub Mul Div Max Min Pow".split():
        yield Case(op, *PAIRS, by_definition=True)
    for op in "Sum", "Mean", "Max", "Min":
        yield Case(op, floats(3), floats(2, 3), floats())
    for fmod in 0, 1:
        divisors = integers(1, 9, 40) * (integers(0, 2, 40) * 2 - 1)
        yield Case("Mod", integers(-99, 99, 40), divisors, fmod=fmod)
        yield Case("Mod", floats(40) * 1000, floats(40), fmod=fmod, opset=29)
    yield Case("Pow", positives(3, 4), floats(4))
    yield Case("Pow", integers(-5, 6, 20), integers(0, 9, 20))
    for exponent in 2, 3, -1, 0.5, -0.5, 0, 1.7, 9:
        yield Case("Pow", floats(20), known(exponent, np.float32))
    for op in """Neg Abs Sign Floor Ceil Round Reciprocal Sqrt Exp Expm1 Log Log1p Erf Asin Acos
                 Atan Sinh Cosh Tanh Asinh Acosh Atanh""".split():
        yield Case(op, np.concatenate([EDGES, floats(30) * 2]), opset=29)
    for op in "Sin", "Cos", "Tan":
        yield Case(op, floats(30) * 1e5, by_definition=True)
    for op in "Neg", "Abs", "Sign":
        yield Case(op, integers(-3, 4, 20))
    yield Case("Clip", floats(20), np.float32(-0.5), known(0.25))
    yield Case("Clip", integers(-9, 9, 20), None, known(3))
    yield Case("Clip", floats(20), min=-0.5, max=0.5, opset=9)


def logic():
    for op in "Equal Less Greater LessOrEqual GreaterOrEqual".split():
        yield Case(op, *PAIRS)
        yield Case(op, integers(-2, 3, 4, 5), integers(-2, 3, 5))
    for op in "And Or Xor Equal".split():
        yield Case(op, bools(4, 1), bools(9))
    for op in "BitwiseAnd BitwiseOr BitwiseXor".split():
        yield Case(op, *integers(-(2**31), 2**31, 2, 50, dtype=np.int32))
    yield Case("BitwiseNot", integers(-99, 99, 9))
    yield Case("Not", bools(9))
    yield Case("IsNaN", EDGES)
    for side in {}, {"detect_negative": 0}, {"detect_positive": 0}:
        yield Case("IsInf", EDGES, **side)
    yield Case("Where", bools(3, 1), floats(4), floats(2, 1, 1))
    yield Case("Where", bools(5), integers(0, 9, 5), known(7))


def activations():
    for op in """Relu LeakyRelu ThresholdedRelu Elu Selu Celu Gelu Sigmoid HardSigmoid HardSwish
                 Softplus Softsign Mish Shrink""".split():
        yield Case(op, floats(40) * 4)
    for op in "LeakyRelu ThresholdedRelu Elu Celu Swish".split():
        yield Case(op, floats(40) * 4, alpha=0.7, opset=24)
    for op in "Relu", "Sigmoid", "Elu":
        yield Case(op, EDGES, by_definition=True)
    yield Case("Selu", floats(20), alpha=2.0, gamma=3.0)
    yield Case("HardSigmoid", floats(20), alpha=0.5, beta=0.6)
    yield Case("Gelu", floats(40) * 4, approximate="tanh")
    yield Case("Shrink", floats(20), bias=0.3, lambd=0.8)
    yield Case("PRelu", floats(2, 3, 4), floats(3, 1))
    yield Case("GeGLU", floats(3, 4), floats(3, 4), opset=29)
    yield Case("SwiGLU", floats(3, 4), floats(3, 4), alpha=0.5, opset=29)
    yield Case("Dropout", floats(3, 4), known(0.5), outputs=2)


def conversions():
    for x in floats(20) * 50, integers(-300, 300, 20), bools(20):
        for to in "FLOAT INT64 INT32 BOOL FLOAT16".split():
            yield Case("Cast", x, to=getattr(TensorProto, to))
    for to in TensorProto.INT8, TensorProto.UINT8, TensorProto.INT16:
        yield Case("Cast", integers(-99999, 99999, 20), to=to)
    yield Case("Cast", floats(99) * 10 ** (floats(99) * 4), to=TensorProto.FLOAT16)
    for dtype in np.float16, np.float64, np.int8, np.uint16:
        yield Case("Cast", known(positives(20) * 20, dtype), to=TensorProto.FLOAT)
    yield Case("CastLike", floats(9) * 9, known(0))
    yield Case("BitCast", floats(9), to=TensorProto.INT32, opset=29)
    for shape, block in ((), None), ((6,), None), ((3, 2), 4):
        scale, zero = known(positives(*shape) / 20), known(integers(-9, 9, *shape), np.int8)
        weights = known(integers(-128, 128, 3, 6), np.int8)
        yield Case("DequantizeLinear", weights, scale, zero, block_size=block)
        yield Case("QuantizeLinear", floats(3, 6) * 3, scale, zero, block_size=block)
    yield Case("QuantizeLinear", floats(20), known(0.01))
    for x in floats(5, 9), positives(20), -positives(20), floats(4) * 0:
        yield Case("DynamicQuantizeLinear", x, outputs=3)


def reductions():
    for name in "Sum Mean Max Min Prod L1 L2 SumSquare LogSum LogSumExp".split():
        op, x = "Reduce" + name, (positives if name == "LogSum" else floats)(3, 4, 5)
        yield Case(op, x, known(one_of([1], [-1], [0, 2], [2, 1])), keepdims=one_of(0, 1))
        yield Case(op, x)
        yield Case(op, x, axes=[1], keepdims=0, opset=11)
        if name != "Mean":
            yield Case(op, floats(2, 0, 3), known([1]), by_definition=True)
    for name in "Sum Mean Max Min Prod L1".split():
        yield Case("Reduce" + name, integers(-9, 9, 3, 4), known([1]))
    yield Case("ReduceSum", floats(3), known([], np.int64), noop_with_empty_axes=1)
    for op in "ReduceMax", "ReduceMin":
        yield Case(op, bools(9, 2), known([1]))
    for op in "ArgMax", "ArgMin":
        for x in floats(4, 20), integers(-2, 2, 4, 9), np.round(floats(3, 9, 2)):
            yield Case(op, x, axis=one_of(0, 1, -1), keepdims=one_of(0, 1),
                       select_last_index=one_of(0, 1))
    for x in floats(5, 30), integers(0, 4, 9, 6, 5):
        for largest in 0, 1:
            yield Case("TopK", x, known([4]), axis=one_of(0, 1, -1), largest=largest, outputs=2)
    yield Case("TopK", floats(9), k=2, outputs=2, opset=9)
    for op in "CumSum", "CumProd":
        for x in floats(3, 4, 5), integers(-3, 4, 2, 7):
            yield Case(op, x, known(one_of(0, 1, -1)), exclusive=one_of(0, 1),
                       reverse=one_of(0, 1), opset=26)
    yield Case("LogCumSumExp", floats(3, 9) * 50, axis=1, opset=29)


def products():
    for a, b in (((5,), (5,)), ((3, 5), (5,)), ((5,), (2, 5, 4)), ((2, 1, 3, 5), (4, 5, 6)),
                 ((33, 70), (70, 45)), ((3, 0), (0, 4))):
        yield Case("MatMul", floats(*a), floats(*b))
    yield Case("MatMul", integers(-9, 9, 3, 4), integers(-9, 9, 4, 5))
    for bias in None, floats(), floats(5), floats(3, 1):
        flip_a, flip_b = numbers(0, 2, 2)
        a, b = floats(3, 4), floats(4, 5)
        yield Case("Gemm", a.T if flip_a else a, known(b.T if flip_b else b), bias,
                   transA=flip_a, transB=flip_b, alpha=0.5, beta=one_of(1.0, 2.0))
    sizes = {"i": 3, "j": 4, "k": 5, "l": 2, ".": 2}
    for equation in ("ij,jk", "ji", "ii->i", "ii", "ij->", "i,j->ji", "ij,jk,kl->li",
                     "lij,lkj->lik", "...ij,...jk->...ik", "i...,i...", "ij,ij->j", "ij,kl->k"):
        terms = equation.split("->")[0].split(",")
        yield Case("Einsum", *[floats(*map(sizes.get, term)) for term in terms], equation=equation)
    a, b = integers(0, 256, 2, 3, 9, dtype=np.uint8), known(integers(-60, 60, 9, 4), np.int8)
    yield Case("MatMulInteger", a, b)
    yield Case("MatMulInteger", a, b, np.uint8(100), known(integers(-9, 9, 4), np.int8))


def sliding(rank, dilates=True):
    """Attributes for a window, which fits in any axis of 7 or more."""
    kernel, auto_pad = numbers(1, 4, rank), one_of(None, None, "SAME_UPPER", "SAME_LOWER", "VALID")
    return {
        "kernel_shape": kernel,
        "strides": [min(k, s) if auto_pad else s for k, s in zip(kernel, numbers(1, 4, rank))],
        "dilations": numbers(1, 4, rank) if dilates and not auto_pad else None,
        "auto_pad": auto_pad,
        "pads": None if auto_pad else [one_of(*range(k)) for k in kernel * 2],
    }


def convolutions():
    for rank in 1, 1, 2, 2, 2, 2, 2, 3:
        groups, channels, filters = numbers(1, 4, 3)
        x, bias = floats(2, groups * channels, *numbers(7, 11, rank)), floats(groups * filters)
        window = sliding(rank)
        w = floats(groups * filters, channels, *window["kernel_shape"])
        yield Case("Conv", x, one_of(w, known(w)), one_of(bias, None), group=groups, **window)
        window = sliding(rank)
        w = floats(groups * channels, filters, *window["kernel_shape"])
        extra = None if window["auto_pad"] else [one_of(*range(s)) for s in window["strides"]]
        yield Case("ConvTranspose", x, w, bias, group=groups, output_padding=extra, **window)
        yield Case("MaxPool", x, outputs=one_of(1, 2), ceil_mode=one_of(0, 1),
                   storage_order=one_of(0, 1), **sliding(rank))
        yield Case("AveragePool", x, ceil_mode=one_of(0, 1), count_include_pad=one_of(0, 1),
                   **sliding(rank))
        yield Case("LpPool", x, p=one_of(1, 2, 3), **sliding(rank))
        yield Case(one_of("GlobalMaxPool", "GlobalAveragePool"), x)
    x = floats(1, 2, 5, 5)
    yield Case("ConvTranspose", x, floats(2, 3, 3, 3), strides=[2, 3], output_shape=[10, 14])
    yield Case("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2], auto_pad="VALID", ceil_mode=1,
               count_include_pad=1)
    yield Case("GlobalMaxPool", x)
    yield Case("GlobalAveragePool", x)
    yield Case("GlobalLpPool", x, p=3, opset=18)
    yield Case("MaxUnpool", x, random.permutation(200)[:50].reshape(x.shape), kernel_shape=[2, 2],
               strides=[2, 2])
    yield Case("ConvInteger", integers(0, 256, 1, 2, 5, 5, dtype=np.uint8),
               known(integers(0, 256, 3, 2, 3, 3), np.uint8), np.uint8(100), known(7, np.uint8),
               pads=[1, 1, 0, 2])


def resizing():
    for mode in "nearest", "linear", "cubic":
        for way in """half_pixel half_pixel_symmetric pytorch_half_pixel align_corners
                      asymmetric""".split():
            x = floats(1, 2, *numbers(4, 9, 2))
            scales = known([1, 1, one_of(0.5, 0.75, 2), one_of(0.625, 1.5, 3)], np.float32)
            target = one_of((scales,), (None, known([1, 2, *numbers(2, 17, 2)])))
            rounding = one_of("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
            yield Case("Resize", x, None, *target, mode=mode, coordinate_transformation_mode=way,
                       nearest_mode=rounding, exclude_outside=one_of(0, mode == "cubic"))
    yield Case("Resize", floats(7), None, known([1.5]), nearest_mode="floor",
               coordinate_transformation_mode="half_pixel_symmetric")  # one source is just 4
    x = floats(1, 1, 9, 12)
    for mode in "linear", "cubic":
        yield Case("Resize", x, None, None, known([4, 5]), axes=[2, 3], mode=mode, antialias=1,
                   cubic_coeff_a=-0.5)
    for policy in "not_larger", "not_smaller":
        yield Case("Resize", x, None, None, known([7, 7]), axes=[3, 2], mode="linear",
                   keep_aspect_ratio_policy=policy)
    yield Case("Resize", x, known([0.2, 0.4, 1.3, 0.9]), None, known([5, 4]), axes=[2, 3],
               mode="linear", coordinate_transformation_mode="tf_crop_and_resize",
               extrapolation_value=7.0)
    yield Case("Resize", integers(0, 9, 1, 1, 3, 3, dtype=np.int32), None, known([1, 1, 2.0, 2.0]))
    for mode in "nearest", "linear":
        yield Case("Resize", x, known([1, 1, 0.6, 1.5]), mode=mode, opset=10)
        yield Case("Upsample", x, known([1, 1, 2.0, 3.0]), mode=mode, opset=9)


def norms():
    x, channels = floats(2, 6, 4, 5) + 3, (floats(6), floats(6))
    yield Case("BatchNormalization", x, *map(known, (*channels, floats(6), positives(6))), opset=9)
    yield Case("BatchNormalization", floats(3, 6), *channels, floats(6), positives(6), epsilon=0.1)
    yield Case("BatchNormalization", x, *channels, floats(6), positives(6), training_mode=1,
               momentum=0.8, outputs=3)
    for axis in -1, 2, 0:
        scale = floats(*x.shape[axis:])
        yield Case("LayerNormalization", x, scale, one_of(None, scale * 2), axis=axis, outputs=3)
        yield Case("RMSNormalization", x, scale, axis=axis, epsilon=0.1)
        yield Case("LpNormalization", x, axis=axis, p=one_of(1, 2))
    yield Case("InstanceNormalization", x, *channels)
    yield Case("GroupNormalization", x, *channels, num_groups=3)
    yield Case("MeanVarianceNormalization", x - 3)
    yield Case("MeanVarianceNormalization", x - 3, axes=[1, 3])
    yield Case("LRN", x, size=3, alpha=0.1, beta=0.6, bias=2.0)


def softmaxes():
    for op in "Softmax", "LogSoftmax", "Hardmax":
        yield Case(op, floats(3, 40) * 50 + 1000)
        yield Case(op, floats(3, 4, 5), axis=1)
        yield Case(op, floats(3, 4, 5), opset=11)
    yield Case("Softmax", np.where(np.tri(5) > 0, floats(5, 5), -np.inf))
    for op, outputs in ("NegativeLogLikelihoodLoss", 1), ("SoftmaxCrossEntropyLoss", 2):
        for reduction in "mean", "sum", "none":
            rest = one_of((), (2, 3))
            yield Case(op, floats(9, 5, *rest), integers(0, 5, 9, *rest),
                       one_of(None, positives(5)), reduction=reduction,
                       ignore_index=one_of(None, 1), outputs=outputs, opset=21)


def attention():
    for shared in 1, 2, 4:
        q, k, v = floats(2, 4, 3, 8), floats(2, shared, 5, 8), floats(2, shared, 5, 6)
        mask = one_of(floats(3, 5), bools(2, 1, 3, 5))
        yield Case("Attention", q, k, v, mask, softcap=one_of(None, 2.0), opset=29)
        yield Case("Attention", q, k, v, None, floats(2, shared, 4, 8), floats(2, shared, 4, 6),
                   is_causal=1, qk_matmul_output_mode=one_of(0, 3), outputs=4, opset=29)
        yield Case("Attention", floats(2, 3, 32), *floats(2, 2, 5, shared * 8), q_num_heads=4,
                   kv_num_heads=shared, scale=0.3)
    yield Case("Attention", q, k, v, None, None, None, np.array([4, 2]), is_causal=1, opset=29)
    yield Case("Attention", q, k, v, left_window_size=1, right_window_size=1, opset=29)
    for interleaved in 0, 1:
        yield Case("RotaryEmbedding", q, *floats(2, 9, 4), integers(0, 9, 2, 3),
                   interleaved=interleaved)
        yield Case("RotaryEmbedding", floats(2, 3, 16), *floats(2, 2, 3, 2), num_heads=2,
                   rotary_embedding_dim=4, interleaved=interleaved)


def recurrent():
    for op, gates in ("RNN", 1), ("GRU", 3), ("LSTM", 4):
        for direction in "forward", "reverse", "bidirectional":
            ways = 1 + (direction == "bidirectional")
            inputs = [floats(6, 3, 4), floats(ways, gates * 5, 4), floats(ways, gates * 5, 5) / 2]
            extras = [floats(ways, gates * 10), integers(1, 7, 3, dtype=np.int32),
                      floats(ways, 3, 5)]
            if op == "LSTM":
                extras += [floats(ways, 3, 5), floats(ways, 15)]
            options = {"hidden_size": 5, "direction": direction, "outputs": 2 + (op == "LSTM")}
            yield Case(op, *inputs, *[one_of(None, extra, extra) for extra in extras],
                       linear_before_reset=one_of(0, 1) if op == "GRU" else None, **options)
        names = ["HardSigmoid", "Softsign", "Tanh"][: max(gates - 1, 1)]
        yield Case(op, *inputs, activations=names * 2, activation_alpha=[0.3, 0.4],
                   activation_beta=[0.4, 0.6], clip=1.5, **options)
        yield Case(op, inputs[0], inputs[1][:1], inputs[2][:1], hidden_size=5, layout=1, outputs=2,
                   by_definition=True)


def indexing():
    x = floats(4, 5, 6)
    for axis in 0, 1, -1:
        indices = integers(-4, 4, *one_of((), (7,), (2, 3), (40,)))
        yield Case("Gather", x, indices, axis=axis)
        yield Case("Gather", x, known(indices), axis=axis)
        yield Case("GatherElements", x, integers(-4, 4, 3, 4, 2), axis=axis)
        yield Case("OneHot", integers(-6, 6, 2, 3), known(4), floats(2), axis=axis)
    yield Case("Gather", bools(5), known([3, 3, 1, 1]))
    for batch, length in (0, 1), (0, 3), (1, 2):
        yield Case("GatherND", x, integers(-4, 4, 4, 2, length), batch_dims=batch)
    for reduction in "add", "mul", "max", "min", "mean":
        options = {"reduction": reduction, "opset": 29}
        yield Case("ScatterElements", x, integers(-5, 5, 3, 7, 2), floats(3, 7, 2), axis=1,
                   **options)
        yield Case("ScatterND", x, integers(0, 4, 9, 2), floats(9, 6), **options)
    yield Case("ScatterND", x, np.array([[3], [-4]]), floats(2, 5, 6))
    yield Case("Scatter", floats(2, 5), np.array([[4, 1], [0, 2]]), floats(2, 2), axis=1, opset=9)
    for mode, starts in ("linear", [0, 3, 1, 2]), ("circular", [4, 9, 1, 0]):
        yield Case("TensorScatter", x, floats(4, 2, 6), np.array(starts), mode=mode, opset=24)
    yield Case("ReverseSequence", x, integers(1, 5, 5))
    yield Case("ReverseSequence", x, integers(1, 6, 4), batch_axis=0, time_axis=1)
    for upper in 0, 1:
        yield Case("Trilu", x, one_of(None, np.int64(-1), known(2)), upper=upper)


def shapes():
    x = floats(4, 6, 20)
    for attribute in ({"value": numpy_helper.from_array(floats(3, 9))}, {"value_int": 3},
                      {"value_ints": [1, 2]}, {"value_float": 0.5}, {"value_floats": [1.0, 2.0]}):
        yield Case("Constant", **attribute)
    yield Case("ConstantOfShape", known([2, 3]), value=numpy_helper.from_array(np.array([7])))
    yield Case("ConstantOfShape", known([2, 0]))
    for bounds in (0, 9, 2), (5, -5, -3), (3, 1, 1), (0.0, 1.0, 0.1), (0, 5000, 1):
        yield Case("Range", *map(known, bounds))
    yield Case("EyeLike", floats(3, 5), k=1, dtype=TensorProto.INT32)
    yield Case("Shape", x, start=one_of(None, 1, -9), end=one_of(None, -1, 9))
    yield Case("Size", x)
    yield Case("Identity", x)
    yield Case("Reshape", x, known([0, -1, 5, 2]))
    yield Case("Reshape", floats(0, 3), known([3, 0]), allowzero=1)
    yield Case("Flatten", x, axis=one_of(0, 2, 3, -1))
    yield Case("Squeeze", floats(1, 3, 1), one_of(None, known([-1])))
    yield Case("Unsqueeze", x, known([-1, 1]))
    yield Case("Unsqueeze", x, axes=[0], opset=11)
    yield Case("Transpose", x, perm=random.permutation(3).tolist())
    yield Case("Expand", floats(3, 1), known([2, 1, 4]))
    yield Case("Tile", floats(2, 3), known(numbers(1, 4, 2)))
    for _ in range(12):
        bounds = [[one_of(*range(-22, 22), END - 1, -END) for _ in range(2)] for _ in range(2)]
        steps = [one_of(1, 2, 3, 7, -1, -2, END) for _ in range(2)]
        yield Case("Slice", one_of(x, known(x)), *map(known, (*bounds, [-1, 1], steps)))
    yield Case("Slice", x, known([-1]), known([-END]), known([2]), known([-1]))
    yield Case("Slice", x, starts=[1, -3], ends=[3, END], opset=9)
    yield Case("Split", x, known([1, 0, 5]), axis=1, outputs=3)
    yield Case("Split", x, axis=-1, num_outputs=3, outputs=3)
    yield Case("Concat", x, x * 2, axis=one_of(0, 1, 2))
    yield Case("Concat", x, floats(4, 0, 20), known(floats(4, 1, 20)), axis=1)
    yield Case("Concat", integers(0, 9, 2), known([5]), axis=0)
    for mode in "constant", "reflect", "edge", "wrap":
        yield Case("Pad", x, known(numbers(0, 4, 6)), mode=mode)
    yield Case("Pad", x, known([2, -1, -3, 1]), floats(), known([-1, 0]))
    yield Case("Pad", x, pads=[0, 1, 2, 1, 0, 0], value=2.5, opset=9)
    yield Case("CenterCropPad", x, known([9, 7]), axes=[1, 2])
    for mode in "DCR", "CRD":
        yield Case("DepthToSpace", floats(2, 8, 3, 4), blocksize=2, mode=mode)
        yield Case("SpaceToDepth", floats(2, 3, 4, 6), blocksize=2, mode=mode, opset=29)


def control():
    def branch(op):
        return parser.parse_graph(f"""g () => (float[2] y) {{
            x = Constant <value_floats = [1.0, -2.0]> ()
            y = {op}(x) }}""")

    for condition in known(True), known(False), np.array(True), np.array(False):
        yield Case("If", condition, then_branch=branch("Neg"), else_branch=branch("Exp"))
    halving = parser.parse_graph("""
      g (int64 i, bool go, float[3] x) => (bool on, float[3] y, float[3] z) {
        three = Constant <value_int = 3> ()
        on = Less(i, three)
        y = Tanh(x)
        z = Add(x, y) }""")
    for trips in 2, 9:
        yield Case("Loop", known(trips), known(True), floats(3), body=halving, outputs=2)
    running = parser.parse_graph("""g (float[3] total, float[3] x) => (float[3] next, float[3] y) {
        next = Add(total, x)
        y = Mul(next, x) }""")
    for way in 0, 1:
        yield Case("Scan", floats(3), floats(3, 3), body=running, num_scan_inputs=1, outputs=2,
                   scan_input_axes=[way], scan_input_directions=[way], scan_output_axes=[way],
                   scan_output_directions=[1 - way])


FAMILIES = {
    family.__name__: family
    for family in (arithmetic, logic, activations, conversions, reductions, products, convolutions,
                   resizing, norms, softmaxes, attention, recurrent, indexing, shapes, control)
}
