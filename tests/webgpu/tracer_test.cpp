#include "sim/base/random.hpp"
#include "sim/expression/function.hpp"
#include "sim/expression/uint64.hpp"
#include "tests/webgpu/on_webgpu.hpp"

namespace motes::test {
namespace {

using expression::Float;
using expression::trace_function;
using expression::Uint;

class Tracing : public OnWebgpu {
 protected:
  // `wgsl` defines law(f32) -> f32.
  std::vector<float> evaluate(const std::string& wgsl, const std::vector<float>& inputs,
                              const webgpu::Uniforms& uniforms = {}) {
    const webgpu::Kernel kernel(webgpu::Source().text(wgsl).text(R"(
var<storage, read_write> values: array<f32>;
@compute @workgroup_size(group_size)
fn apply(@builtin(global_invocation_id) id: vec3u) {
  if id.x < launch.count { values[id.x] = law(values[id.x]); }
})"),
                                "apply", {"values"});
    const Buffer values = upload(inputs);
    queue().dispatch(kernel, std::ssize(inputs), uniforms, {values});
    return download<float>(values);
  }

  template <class Law>
  void expect_same_as_float(const Law& law, const std::vector<float>& inputs, float tolerance) {
    const std::vector<float> results = evaluate(trace_function("law", [&](Float x) { return law(x); }), inputs);
    for (std::size_t k = 0; k < inputs.size(); ++k)
      EXPECT_NEAR(results[k], law(inputs[k]), tolerance) << inputs[k];
  }
};

TEST(TracedText, SharesEqualValuesAndLeavesOutUnusedOnes) {
  const std::string text = trace_function("law", [](const Float& x) {
    static_cast<void>(cos(x));
    return sqrt(x + 1) * sqrt(x + 1);
  });
  EXPECT_TRUE(contains(text, "sqrt"));
  EXPECT_EQ(text.find("sqrt"), text.rfind("sqrt"));
  EXPECT_FALSE(contains(text, "cos"));
}

TEST_F(Tracing, ArithmeticAgreesWithFloat) {
  expect_same_as_float(
      []<class N>(N x) {
        const Vec3<N> v{x, 2, -x};
        const UintOf<N> hash = (UintOf<N>(abs(x) * 100) * 0x9E3779B9U >> 20U ^ 5U) % 7U;
        return length(cross(v, Vec3<N>{1, 0, 3})) + over_sqrt_cubed(x, x * x + 1) + positive_part(x) +
               truncate(x) + floor(x) + lesser(x, N(0.5)) * reciprocal(exp(x)) + sin(x * two_pi<N> / 16) +
               N(hash) + N(IntOf<N>(x) - 2) + select(!(x < 0) && (x > 2 || x == 1), N(3), N(-1e-30));
      },
      {-1.5F, 0, 0.25F, 1, 2.75F}, 1e-3F);
}

TEST_F(Tracing, RandomNumbersAreThoseOfTheHost) {
  expect_same_as_float(
      []<class N>(N x) {
        BasicRandom<N> random(0xFEDCBA9876543210, UintOf<N>(x), 0xFFFFFFFF);
        const N first = random.uniform();
        return first - random.uniform();
      },
      {0, 1, 33, 1025, 4e9F}, 0);
}

TEST_F(Tracing, BranchesAndLoopsAgreeWithFloat) {
  expect_same_as_float(
      []<class N>(N x) {
        using U = UintOf<N>;
        U n = U(x);
        Vec3<N> counts{0, 0, 0};
        N a = 1;
        N b = 2;
        repeat_while(
            [&] {
              counts.z += 1;
              return n != 1U;
            },
            [&] {
              when(
                  n % 2U == 0U, [&] { n /= 2U; },
                  [&] {
                    n = 3U * n + 1U;
                    N inner = 0;
                    for_range(0U, n % 5U, [&](U k) { when(k > 0U, [&] { inner += N(k); }); });
                    counts += Vec3<N>{1, inner, 0};
                  });
              std::swap(a, b);
            });
        return counts.x + 3 * counts.y + 1000 * counts.z +
               either(x > 5, [&] { return a / 4; }, [&] { return b / 8; });
      },
      {1, 2, 3, 6, 7, 27}, 0);
}

TEST_F(Tracing, ReadsAStructOfUniformsWithoutANewTrace) {
  enum class Kind : std::uint8_t { first, second, third };
  struct Params {
    bool unused, negate;
    Kind kind;
    int count;
    std::uint64_t big;
    struct {
      float weight;
      Vec3<float> at;
    } items[3];
  } params{};
  const std::string law = trace_function("law", [&](Float x) {
    const expression::UniformReader read(params);
    for_range(0, Uint(read(params.count)), [&](const Uint& k) {
      const auto item = read.at(params.items, k);
      x += item(params.items[0].weight) * item(params.items[0].at).z;
    });
    x += Float(read(params.kind) + read.high_word(params.big) * read.low_word(params.big));
    return select(read(params.negate), -x, x);
  });
  params = {true, false, Kind::third, 2, 0x3'0000'0005, {{10, {0, 0, 2}}, {100, {0, 0, 3}}, {1000, {0, 0, 4}}}};
  EXPECT_EQ(evaluate(law, {0.5F}, webgpu::Uniforms::only_traced(params))[0], 337.5F);
  params.count = 3;
  params.negate = true;
  EXPECT_EQ(evaluate(law, {0.5F}, webgpu::Uniforms::only_traced(params))[0], -4337.5F);
}

TEST_F(Tracing, CallsHandWrittenCodeInOrder) {
  const std::string law = trace_function("law", [](const Float& x) {
    const auto before = expression::external<Float>("total");
    when(x > 0, [&] { expression::effect("total += {}", x); });
    return expression::external<Float>("total * {}", Float(10)) + before;
  });
  EXPECT_EQ(evaluate(law + "var<private> total = 1f;", {-2, 2}), (std::vector<float>{11, 31}));
}

}  // namespace
}  // namespace motes::test
