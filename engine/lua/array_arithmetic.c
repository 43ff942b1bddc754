/* Computing with whole arrays: value by value, along an axis, and as matrices. */
#include "lua/arrays.h"

#include <gsl/gsl_blas.h>
#include <math.h>
#include <string.h>

/* out[i] = f(x[i * x_step], y[i * y_step]), where a step of 0 repeats a number. */
typedef void Kernel(float *out, size_t count, const float *x, size_t x_step, const float *y, size_t y_step);

#define KERNEL(name, formula)                                                                 \
    static void name(float *out, size_t count, const float *x, size_t x_step, const float *y, \
                     size_t y_step) {                                                         \
        for (size_t i = 0; i < count; i++) {                                                  \
            __attribute__((unused)) const float a = x[i * x_step], b = y[i * y_step];         \
            out[i] = (float)(formula);                                                        \
        }                                                                                     \
    }

/* clang-format off */
KERNEL(plus, a + b)        KERNEL(minus, a - b)          KERNEL(times, a * b)       KERNEL(over, a / b)
KERNEL(negative, -a)       KERNEL(power, b == 2 ? a * a : powf(a, b))
KERNEL(equal, a == b)      KERNEL(unequal, a != b)       KERNEL(less, a < b)        KERNEL(at_most, a <= b)
KERNEL(greater, a > b)     KERNEL(at_least, a >= b)
KERNEL(absolute, fabsf(a)) KERNEL(square_root, sqrtf(a)) KERNEL(logarithm, logf(a)) KERNEL(exponential, expf(a))
    /* clang-format on */

    typedef struct {
    const char *name;
    Kernel *kernel;
    bool unary;
} Operation;

typedef struct {
    const Array *array; /* NULL for a number */
    float number;
} Operand;

static Operand check_operand(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TNUMBER ? (Operand){NULL, (float)lua_tonumber(lua, index)}
                                               : (Operand){check_array(lua, index)};
}

static const float *values_from(const Operand *operand, size_t first) {
    return operand->array ? operand->array->values + first % operand->array->count : &operand->number;
}

/* As in NumPy, the smaller of two arrays is repeated along the first axes of the larger. */
static int elementwise(lua_State *lua) {
    const Operation *operation = lua_touserdata(lua, lua_upvalueindex(1));
    const Operand x = check_operand(lua, 1), y = operation->unary ? (Operand){0} : check_operand(lua, 2);
    const bool y_larger = y.array && (!x.array || y.array->rank > x.array->rank);
    const Array *large = check_array(lua, y_larger ? 2 : 1), *small = y_larger ? x.array : y.array;
    if (small &&
        memcmp(small->sizes, large->sizes + large->rank - small->rank, small->rank * sizeof(size_t)) != 0)
        return luaL_error(lua, "%s does not fit %s", luaL_tolstring(lua, 1, NULL),
                          luaL_tolstring(lua, 2, NULL));
    Array *out = push_array(lua, large->rank, large->sizes);
    const size_t span = small ? small->count : out->count;
    for (size_t first = 0; first < out->count; first += span)
        operation->kernel(out->values + first, span, values_from(&x, first), x.array != NULL,
                          values_from(&y, first), y.array != NULL);
    return 1;
}

static void add_operations(lua_State *lua, const Operation *operations) {
    for (; operations->name; operations++) {
        lua_pushlightuserdata(lua, (void *)operations);
        lua_pushcclosure(lua, elementwise, 1);
        lua_setfield(lua, -2, operations->name);
    }
}

typedef enum { SUM, MEAN, STD, MAX, MIN, ARGMAX, REDUCTIONS } Reduction;
static const char *const reduction_names[] = {"sum", "mean", "std", "max", "min", "argmax"};

/* Neighbouring results are made together, so that the array is read in the order in which it lies. */
enum { BLOCK = 256 };

/* Reduces `width` columns of `length` values, which lie `step` apart. */
typedef struct {
    const float *values;
    size_t length, step, width;
} Columns;

static void sum_columns(Columns in, double *out) {
    memset(out, 0, in.width * sizeof *out);
    if (in.width == 1) {
        double sum = 0; /* in a register */
        for (size_t i = 0; i < in.length; i++)
            sum += in.values[i * in.step];
        *out = sum;
        return;
    }
    for (size_t i = 0; i < in.length; i++)
        for (size_t j = 0; j < in.width; j++)
            out[j] += in.values[i * in.step + j];
}

static void deviation_of_columns(Columns in, double *means) {
    double squares[BLOCK];
    memset(squares, 0, in.width * sizeof *squares);
    for (size_t i = 0; i < in.length; i++)
        for (size_t j = 0; j < in.width; j++) {
            const double offset = in.values[i * in.step + j] - means[j];
            squares[j] += offset * offset;
        }
    for (size_t j = 0; j < in.width; j++)
        means[j] = sqrt(squares[j] / (double)in.length);
}

/* As in NumPy, the first NaN beats every number. */
static void extreme_of_columns(Columns in, Reduction reduction, double *out) {
    const float sign = reduction == MIN ? -1 : 1;
    float best[BLOCK];
    for (size_t j = 0; j < in.width; j++)
        best[j] = out[j] = NAN;
    for (size_t i = 0; i < in.length; i++)
        for (size_t j = 0; j < in.width; j++) {
            const float value = sign * in.values[i * in.step + j];
            if (i == 0 || (!(value <= best[j]) && !isnan(best[j]))) {
                best[j] = value;
                out[j] = reduction == ARGMAX ? (double)i : sign * value;
            }
        }
}

static void reduce_columns(Columns in, Reduction reduction, double *out) {
    if (reduction >= MAX) {
        extreme_of_columns(in, reduction, out);
        return;
    }
    sum_columns(in, out);
    for (size_t j = 0; reduction != SUM && j < in.width; j++)
        out[j] /= (double)in.length;
    if (reduction == STD)
        deviation_of_columns(in, out);
}

/* array:mean(axis?) and its like -> a number, or an array without that axis */
static int reduce(lua_State *lua) {
    const Reduction reduction = (Reduction)lua_tointeger(lua, lua_upvalueindex(1));
    const Array *array = check_array(lua, 1);
    const bool whole = lua_isnoneornil(lua, 2);
    const lua_Integer axis = whole ? 1 : luaL_checkinteger(lua, 2);
    if (axis < 1 || axis > array->rank)
        return luaL_error(lua, "%s has no axis %I; the first is 1", luaL_tolstring(lua, 1, NULL), axis);
    double results[BLOCK];
    if (whole || array->rank == 1) {
        reduce_columns((Columns){array->values, array->count, 1, 1}, reduction, results);
        lua_pushnumber(lua, results[0]);
        return 1;
    }
    size_t sizes[ARRAY_MAX_RANK], inner = 1;
    for (int i = 0; i < array->rank - 1; i++) {
        sizes[i] = array->sizes[i + (i >= axis - 1)];
        inner *= i >= axis - 1 ? sizes[i] : 1;
    }
    Array *out = push_array(lua, array->rank - 1, sizes);
    const size_t length = array->sizes[axis - 1];
    for (size_t done = 0; done < out->count;) {
        const size_t column = done % inner, width = inner - column < BLOCK ? inner - column : BLOCK;
        reduce_columns((Columns){array->values + (done - column) * length + column, length, inner, width},
                       reduction, results);
        for (size_t j = 0; j < width; j++)
            out->values[done++] = (float)results[j];
    }
    return 1;
}

static gsl_matrix_float_view matrix_of(Array *array) {
    return gsl_matrix_float_view_array(array->values, array->sizes[0], array->sizes[1]);
}

static Array *check_matrix(lua_State *lua, int index) {
    Array *array = check_array(lua, index);
    if (array->rank != 2 || array->count == 0)
        luaL_error(lua, "%s is not a matrix; flat() makes one of any rows", luaL_tolstring(lua, index, NULL));
    return array;
}

/* matrix:t() -> its transpose */
static int transpose(lua_State *lua) {
    Array *array = check_matrix(lua, 1);
    gsl_matrix_float_view in = matrix_of(array);
    gsl_matrix_float_view out = matrix_of(push_array(lua, 2, (size_t[]){array->sizes[1], array->sizes[0]}));
    gsl_matrix_float_transpose_memcpy(&out.matrix, &in.matrix);
    return 1;
}

/* matrix:dot(other) -> their product */
static int dot(lua_State *lua) {
    Array *left = check_matrix(lua, 1), *right = check_matrix(lua, 2);
    if (left->sizes[1] != right->sizes[0])
        return luaL_error(lua, "%s cannot multiply %s", luaL_tolstring(lua, 1, NULL),
                          luaL_tolstring(lua, 2, NULL));
    gsl_matrix_float_view a = matrix_of(left), b = matrix_of(right);
    gsl_matrix_float_view out = matrix_of(push_array(lua, 2, (size_t[]){left->sizes[0], right->sizes[1]}));
    gsl_blas_sgemm(CblasNoTrans, CblasNoTrans, 1, &a.matrix, &b.matrix, 0, &out.matrix);
    return 1;
}

void add_array_operators(lua_State *lua) {
    static const Operation operators[] = {{"__add", plus},
                                          {"__sub", minus},
                                          {"__mul", times},
                                          {"__div", over},
                                          {"__pow", power},
                                          {"__unm", negative, true},
                                          {0}};
    add_operations(lua, operators);
}

void add_array_arithmetic(lua_State *lua) {
    static const Operation methods[] = {{"eq", equal},
                                        {"ne", unequal},
                                        {"lt", less},
                                        {"le", at_most},
                                        {"gt", greater},
                                        {"ge", at_least},
                                        {"abs", absolute, true},
                                        {"sqrt", square_root, true},
                                        {"log", logarithm, true},
                                        {"exp", exponential, true},
                                        {0}};
    add_operations(lua, methods);
    for (int reduction = 0; reduction < REDUCTIONS; reduction++) {
        lua_pushinteger(lua, reduction);
        lua_pushcclosure(lua, reduce, 1);
        lua_setfield(lua, -2, reduction_names[reduction]);
    }
    luaL_setfuncs(lua, (luaL_Reg[]){{"t", transpose}, {"dot", dot}, {NULL, NULL}}, 0);
}
