// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Modules, built op by op at unknown locations as MIGraphX builds them.

#ifndef PUMICE_TEST_CAPI_MODULES_H
#define PUMICE_TEST_CAPI_MODULES_H

#include "client.h"

/// A row-major type: SHAPED(program, "f16", 2, 3).
#define SHAPED(program, element, ...)                                          \
  getShaped(program, element, (int64_t[]){__VA_ARGS__},                        \
            COUNT(((int64_t[]){__VA_ARGS__})))

/// OP(program, name, result type, attributes as a dictionary, operands...).
#define OP(program, name, type, attributes, ...)                               \
  addOp(program, "migraphx." name, &(type), attributes,                        \
        (MlirValue[]){__VA_ARGS__}, COUNT(((MlirValue[]){__VA_ARGS__})))

static inline MlirType getType(Program *program, const char *name) {
  return mlirTypeParseGet(program->context, ref(name));
}

static inline MlirType getShaped(Program *program, const char *element,
                                 const int64_t *shape, intptr_t rank) {
  int64_t strides[8], stride = 1;
  for (intptr_t axis = rank; axis-- > 0; stride *= shape[axis])
    strides[axis] = stride;
  return rocmlirMIXRShapedTypeGet(rank, shape, strides,
                                  getType(program, element));
}

static inline MlirOperationState startOp(Program *program, const char *name,
                                         const char *attributes) {
  MlirOperationState state = mlirOperationStateGet(
      ref(name), mlirLocationUnknownGet(program->context));
  MlirAttribute all = mlirAttributeParseGet(program->context, ref(attributes));
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(all); ++i) {
    MlirNamedAttribute attribute = mlirDictionaryAttrGetElement(all, i);
    mlirOperationStateAddAttributes(&state, 1, &attribute);
  }
  return state;
}

static inline MlirValue addOp(Program *program, const char *name,
                              const MlirType *type, const char *attributes,
                              const MlirValue *operands, intptr_t count) {
  MlirOperationState state = startOp(program, name, attributes);
  mlirOperationStateAddOperands(&state, count, operands);
  mlirOperationStateAddResults(&state, type != NULL, type);
  MlirOperation op = mlirOperationCreate(&state);
  mlirBlockAppendOwnedOperation(program->body, op);
  return type ? mlirOperationGetResult(op, 0) : (MlirValue){NULL};
}

static inline Program *startModule(void) {
  Program *program = createProgram();
  program->module =
      mlirModuleCreateEmpty(mlirLocationUnknownGet(program->context));
  program->body = mlirBlockCreate(0, NULL, NULL);
  return program;
}

static inline MlirValue addArgument(Program *program, MlirType type) {
  return mlirBlockAddArgument(program->body, type,
                              mlirLocationUnknownGet(program->context));
}

/// The releases that speak API 4 put no prefix on a kernel's attributes.
#if API == 4
#define ROCK ""
#else
#define ROCK "rock."
#endif

static inline Program *finishModule(Program *program, const char *arch,
                                    MlirValue result) {
  addOp(program, "func.return", NULL, "{}", &result, 1);
  MlirType inputs[8], output = mlirValueGetType(result);
  intptr_t count = mlirBlockGetNumArguments(program->body);
  for (intptr_t i = 0; i < count; ++i)
    inputs[i] = mlirValueGetType(mlirBlockGetArgument(program->body, i));

  char attributes[256];
  snprintf(attributes, sizeof(attributes),
           "{sym_name = \"mlir_main\", " ROCK "kernel = \"mixr\", " ROCK
           "arch = \"%s\", " ROCK "num_cu = %d, " ROCK "num_chiplets = 0}",
           arch, *arch ? 40 : 0);
  MlirOperationState state = startOp(program, "func.func", attributes);
  MlirNamedAttribute type = mlirNamedAttributeGet(
      mlirIdentifierGet(program->context, ref("function_type")),
      mlirTypeAttrGet(
          mlirFunctionTypeGet(program->context, count, inputs, 1, &output)));
  mlirOperationStateAddAttributes(&state, 1, &type);
  MlirRegion region = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(region, program->body);
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(program->module),
                                mlirOperationCreate(&state));
  return program;
}

static inline Program *allowSplitK(Program *program) {
  mlirOperationSetAttributeByName(getFunction(program),
                                  ref(ROCK "enable_splitk_for_tuning"),
                                  mlirUnitAttrGet(program->context));
  return program;
}

static inline MlirValue addDot(Program *p, const char *element, int64_t m,
                               int64_t n, int64_t k) {
  MlirValue a = addArgument(p, SHAPED(p, element, 1, m, k));
  MlirValue b = addArgument(p, SHAPED(p, element, 1, k, n));
  MlirType type = SHAPED(p, element, 1, m, n);
  return OP(p, "dot", type, "{}", a, b);
}

static inline Program *buildGemmAddRelu(const char *arch) {
  Program *p = startModule();
  MlirValue dot = addDot(p, "f16", 40, 72, 48);
  MlirType type = mlirValueGetType(dot);
  MlirValue sum = OP(p, "add", type, "{}", dot, addArgument(p, type));
  return finishModule(p, arch, OP(p, "relu", type, "{}", sum));
}

static inline Program *buildConvolution(const char *arch) {
  Program *p = startModule();
  MlirValue filter = addArgument(p, SHAPED(p, "f32", 20, 6, 3, 3));
  MlirValue image = addArgument(p, SHAPED(p, "f32", 2, 6, 9, 9));
  MlirType type = SHAPED(p, "f32", 2, 20, 5, 5);
  MlirValue conv = OP(p, "convolution", type,
                      "{dilation = [1, 1], group = 1, padding = [1, 1, 1, 1], "
                      "padding_mode = 0, stride = [2, 2]}",
                      image, filter);
  return finishModule(p, arch, OP(p, "relu", type, "{}", conv));
}

static inline Program *buildAttention(const char *arch) {
  Program *p = startModule();
  MlirValue scores = addDot(p, "f16", 40, 72, 32);
  MlirType type = mlirValueGetType(scores),
           result = SHAPED(p, "f16", 1, 40, 24);
  MlirValue weights = OP(p, "softmax", type, "{axis = 2}", scores);
  MlirValue values = addArgument(p, SHAPED(p, "f16", 1, 72, 24));
  return finishModule(p, arch, OP(p, "dot", result, "{}", weights, values));
}

/// With small tiles, several workgroups add to each result.
static inline Program *buildGemmSum(const char *arch) {
  Program *p = startModule();
  MlirValue dot = addDot(p, "f32", 20, 300, 8);
  MlirType type = SHAPED(p, "f32", 1, 20, 1);
  return finishModule(p, arch, OP(p, "reduce_sum", type, "{axes = [2]}", dot));
}

static inline Program *buildDeepIntegerGemm(const char *arch) {
  Program *p = startModule();
  MlirValue a = addArgument(p, SHAPED(p, "si8", 1, 16, 1024));
  MlirValue b = addArgument(p, SHAPED(p, "si8", 1, 1024, 16));
  MlirType type = SHAPED(p, "si32", 1, 16, 16);
  MlirValue dot = OP(p, "quant_dot", type,
                     "{operandSegmentSizes = array<i32: 1, 1, 0, 0>}", a, b);
  return allowSplitK(finishModule(p, arch, dot));
}

#endif // PUMICE_TEST_CAPI_MODULES_H
