#include "sim/base/platform.hpp"
#include "sim/base/random.hpp"
#include "sim/core/packed_image.hpp"
#include "sim/webgpu/splatter.hpp"
#include "tests/webgpu/on_webgpu.hpp"

namespace motes::test {
namespace {

class WebgpuSplats : public OnWebgpu {
 protected:
  // From (0, 0, 3), down the z axis.
  SplatView view{.x = {{1.5F, 0, 0}, 0},
                 .y = {{0, 2, 0}, 0},
                 .z = {{0, 0, -1}, 2.5F},
                 .w = {{0, 0, -1}, 3},
                 .width = 41,
                 .height = 30,
                 .focus_depth = 3,
                 .weight = 4000,
                 .slice_scale = 0,
                 .has_dust = true,
                 .bilinear = true,
                 .occluder = {}};

  // Some are behind the eye or outside the picture. They have every kind of colour.
  static std::vector<ParticleVertex> cloud(std::uint64_t count) {
    std::vector<ParticleVertex> vertices;
    for (std::uint64_t i = 0; i < count; ++i) {
      BasicRandom<float> random(1, i, 0);
      const Vec3<float> position = random.bell3() * (i == 0 ? 0.1F : 1.2F);
      const float brightness = random.uniform();
      const float colour = pack_colour(brightness, random.uniform()) + (i % 5 == 1 ? dust_flag : 0);
      vertices.push_back(
          make_vertex(position, i % 5 == 2 ? pack_rgb(static_cast<std::uint32_t>(i) * 0x9E3779U) : colour));
    }
    return vertices;
  }

  std::vector<double> sums_on_device(const std::vector<ParticleVertex>& vertices, bool high_contention) {
    State state;
    state.count = std::ssize(vertices);
    Timeline timeline;
    JobControl control;
    const Buffer& image = splatter_.splat({{}, state, timeline, control, queue(), Colouring::scene},
                                          upload(vertices), view, high_contention);
    EXPECT_EQ(image.element<ParticleVertex>(std::min<std::size_t>(vertices.size(), 100) - 1).x,
              vertices[std::min<std::size_t>(vertices.size(), 100) - 1].x);
    const std::size_t pixels = std::size_t{view.width} * view.height;
    std::vector<std::array<std::uint32_t, 2>> words(pixels);
    image.read(words, leading_bytes / packed_pixel_bytes);
    std::vector<double> sums(view.sum_count());
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      const auto& own = words[pixel];
      for (std::size_t k = 0; k < 4; ++k)
        sums[k * pixels + pixel] = (own.at(k / 2) >> (k % 2 * 11) & 2047U) << (own[1] >> 22U & 31U);
      sums[4 * pixels + pixel] = own[0] >> 22U << (own[1] >> 27U);
    }
    return sums;
  }

  void expect_same_as_on_host(const std::vector<ParticleVertex>& vertices) {
    std::vector<double> expected(view.sum_count());
    const auto add = [&](std::uint32_t index, std::uint32_t amount) { expected.at(index) += amount; };
    for (std::int64_t i = 0; i < std::ssize(vertices); ++i)
      glsl::Splatter<decltype(add)>{view, add}.splat(i, vertices[i]);
    const std::vector<double> sums = sums_on_device(vertices, false);
    double error = 0;
    double light = 0;
    for (std::size_t k = 0; k < sums.size(); ++k) {
      error += std::abs(sums[k] - expected[k]);
      light += expected[k];
    }
    EXPECT_LT(error / light, 1e-3) << vertices.size();
    EXPECT_EQ(sums_on_device(vertices, true), sums) << vertices.size();
  }

 private:
  webgpu::Splatter splatter_;
};

TEST_F(WebgpuSplats, AreThoseOfTheSharedCode) {
  for (const std::uint64_t count : {1, 33, 1025, 40'001}) expect_same_as_on_host(cloud(count));
  view.bilinear = view.has_dust = false;
  view.weight = 3;
  expect_same_as_on_host(cloud(40'001));
}

TEST_F(WebgpuSplats, TakeVerticesFromSeveralBindings) {
  if (platform::environment("MOTES_WEBGPU_LIMITS") != "guaranteed")
    GTEST_SKIP() << "it needs the guaranteed limits";
  const std::vector<ParticleVertex> visible = cloud(1025);
  std::vector<ParticleVertex> vertices(queue().max_binding_bytes() / sizeof(ParticleVertex) - 500,
                                       {0, 0, 9, 0});
  vertices.insert(vertices.end(), visible.begin(), visible.end());
  expect_same_as_on_host(vertices);
}

TEST_F(WebgpuSplats, AreHiddenByASliceAndAGlobeAsInTheSharedCode) {
  view.slice_scale = 2;
  view.occluder = {{0.2F, 0, 0}, 0.7F, {0, 0, 3}, {0.6F, 0.8F, 0}};
  expect_same_as_on_host(cloud(40'001));
}

}  // namespace
}  // namespace motes::test
