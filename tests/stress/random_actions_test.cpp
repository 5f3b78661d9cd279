#include <imgui.h>
#include <malloc.h>

#include <random>

#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "tests/stress/stage.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

#ifdef __SANITIZE_ADDRESS__
// Unloading Mesa would leave its own tables looking like leaks.
extern "C" int dlclose(void* /*library*/) {
  return 0;
}
#endif

namespace motes::test {
namespace {

// A restless user. The seed fixes the actions; the clock still decides which of them meet a running step.
class RestlessUser {
 public:
  RestlessUser(LiveStage& stage, std::uint64_t seed) : stage_(&stage), chance_(seed) {}

  void act() {
    using Action = void (RestlessUser::*)();
    constexpr std::array<Action, 14> actions{
        &RestlessUser::scene,     &RestlessUser::count,  &RestlessUser::count, &RestlessUser::execution,
        &RestlessUser::execution, &RestlessUser::resize, &RestlessUser::sweep, &RestlessUser::cancel,
        &RestlessUser::record,    &RestlessUser::key,    &RestlessUser::key,   &RestlessUser::click,
        &RestlessUser::drag,      &RestlessUser::files};
    (this->*one_of(actions))();
    // Now and then two actions fall into one frame.
    if (below(4) > 0) frame();
  }

  void cancel() {
    stage_->overlay.laboratory().cancel();
    stage_->show.recording.stop();
    press(ImGuiKey_Escape);
  }

 private:
  int below(int end) { return static_cast<int>(chance_() % static_cast<unsigned>(end)); }

  template <class List>
  typename List::value_type one_of(const List& list) {
    return *std::next(list.begin(), below(static_cast<int>(list.size())));
  }

  [[nodiscard]] std::int64_t most() const { return stage_->loop.wanted().execution.on_gpu() ? 300'000 : 6'000; }

  void frame() {
    if (const SimulationConfig& wanted = stage_->loop.wanted();
        wanted.count > most() && !wanted.scene->has_fixed_count())
      stage_->change([&](SimulationConfig& config) { config.count = most(); });
    stage_->frame();
    gl::check("a frame");
    // The loop outlives errors, so only its notice shows them.
    for (const char* const sign : {"OpenGL", "CUDA error", "Not changed", "stopped"})
      ASSERT_EQ(stage_->notice().find(sign), std::string::npos) << stage_->notice();
  }

  void press(ImGuiKey key) {
    for (const bool down : {true, false}) ImGui::GetIO().AddKeyEvent(key, down);
    frame();
  }

  void scene() {
    stage_->loop.request(make_config(one_of(scenes_), 1 + below(2000), stage_->loop.wanted().execution));
  }

  void count() {
    const auto count = std::llround(std::pow(static_cast<double>(most()), below(101) / 100.0));
    if (!stage_->loop.wanted().scene->has_fixed_count())
      stage_->change([&](SimulationConfig& config) { config.count = count; });
  }

  void execution() {
    const auto backend =
        static_cast<Backend>(std::min(below(stage_->loop.capabilities().machine.has_gpu() ? 5 : 2), 2));
    const auto transfer = static_cast<Transfer>(below(4));
    const auto precision = below(6) == 0 ? Precision::f64 : Precision::f32;
    const int block_size = 32 << below(5);
    stage_->change([&](SimulationConfig& config) {
      config.execution.backend = backend;
      config.execution.transfer = transfer;
      config.execution.block_size = block_size;
      config.precision = precision;
    });
  }

  void resize() {
    const gl::Size size{1 + below(2) * below(500) + below(2) * 200, 1 + below(2) * below(300) + below(2) * 150};
    stage_->picture.resize(size);
  }

  void sweep() {
    if (below(4) == 0)
      stage_->overlay.laboratory().start_sweep(
          {.backends = {}, .transfers = {}, .from = {}, .to = 500, .vary = {}, .seconds = 1});
  }

  void record() {
    stage_->show.recording.start(
        {.format = below(12) == 0 ? Recording::Format::mp4 : static_cast<Recording::Format>(below(2)),
         .size = {1 + below(64), 1 + below(64)},
         .overlay = below(4) == 0,
         .seconds = 1});
  }

  void key() {
    press(one_of(std::array{ImGuiKey_G, ImGuiKey_Space, ImGuiKey_Space, ImGuiKey_R, ImGuiKey_Tab, ImGuiKey_T,
                            ImGuiKey_V, ImGuiKey_V, ImGuiKey_C, ImGuiKey_F, ImGuiKey_H, ImGuiKey_F1, ImGuiKey_1,
                            ImGuiKey_2, ImGuiKey_3, ImGuiKey_4}));
  }

  void click() {
    if (stage_->overlay.widget_bounds().empty()) return;
    const auto [name, box] = one_of(stage_->overlay.widget_bounds());
    // The slider reaches all the memory there is, and these start measurements of some seconds.
    if (name == "slider" || lower_case(name) == "roofline" ||
        lower_case(name).find("sweep") != std::string::npos)
      return;
    use_mouse({(box.x + box.z) / 2, (box.y + box.w) / 2}, 0, 0);
  }

  void drag() {
    const gl::Size size = stage_->picture.size();
    use_mouse({0.45F * static_cast<float>(size.width), static_cast<float>(below(size.height))}, below(2),
              static_cast<float>(below(2) * below(20)));
    ImGui::GetIO().AddMouseWheelEvent(0, static_cast<float>(below(7) - 3));
  }

  void use_mouse(ImVec2 at, int button, float move) {
    ImGuiIO& io = ImGui::GetIO();
    io.AddMousePosEvent(at.x, at.y);
    io.AddMouseButtonEvent(button, true);
    frame();
    io.AddMousePosEvent(at.x, at.y + move);
    io.AddMouseButtonEvent(button, false);
    stage_->show.lecture.close();
  }

  void files() {
    const char* const name = one_of(std::array{"a.motes", "a.toml", "a.csv"});
    below(2) == 0 ? stage_->show.documents.save(name) : stage_->show.documents.open(name);
  }

  LiveStage* stage_;
  std::mt19937_64 chance_;
  std::vector<ScenePointer> scenes_ = builtin_scenes();
};

struct Holdings {
  double host_bytes = 0;
  double device_bytes = 0;
  int opengl_objects = 0;
};

// In the same circumstances each time.
Holdings holdings_at_rest(LiveStage& stage, RestlessUser& user, Backend backend) {
  stage.show.tour.note_input(now_ms());
  stage.show.holder.set_on(false);
  stage.show.documents.cancel();
  for (int layers = 0; layers < 4; ++layers) user.cancel();
  stage.picture.resize({320, 200});
  stage.loop.viewer().view = {};
  for (const char* const scene : {"dam-break", "tidal"}) {
    stage.loop.request(scene_config(scene, 500, backend));
    stage.loop.set_paused(false);
    stage.play_on();
  }
  Holdings now;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  now.host_bytes = static_cast<double>(__sanitizer_get_current_allocated_bytes());
#else
  now.host_bytes = static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
#endif
  if (backend == Backend::gpu) now.device_bytes = -static_cast<double>(cuda::free_memory());
  for (GLuint name = 1; name < 300'000; ++name)
    now.opengl_objects += glIsBuffer(name) + glIsTexture(name) + glIsFramebuffer(name) + glIsProgram(name) +
                          glIsVertexArray(name);
  return now;
}

class RandomActions : public WithStage {
 protected:
  RandomActions() { std::filesystem::current_path(scratch_.folder()); }
  ~RandomActions() override {
    std::error_code gone;
    std::filesystem::current_path(before_, gone);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  Scratch scratch_;
};
ON_FAST_BACKENDS(RandomActions);

TEST_P(RandomActions, BringNoCrashHangErrorOrGrowth) {
  const std::int64_t actions = parse_count(platform::environment("MOTES_TEST_ACTIONS").value_or("300"));
  LiveStage& stage = start(scene_config("tidal", 1000, GetParam()), {}, {480, 320});
  RestlessUser user(
      stage, static_cast<std::uint64_t>(parse_count(platform::environment("MOTES_TEST_SEED").value_or("1"))));
  std::vector<Holdings> held;
  for (int half = 0; half < 2; ++half) {
    for (std::int64_t k = 0; k < actions / 2; ++k) {
      user.act();
      ASSERT_FALSE(HasFailure()) << "at action " << half * (actions / 2) + k;
    }
    const Holdings& now = held.emplace_back(holdings_at_rest(stage, user, GetParam()));
    std::cout << format_bytes(now.host_bytes) << " on the host, "
              << format_bytes(now.device_bytes - held[0].device_bytes) << " more on the GPU, "
              << now.opengl_objects << " objects of OpenGL's\n";
  }
  // The first half fills the driver's caches, though a short one may leave a few shaders to the second.
  EXPECT_LT(held[1].host_bytes - held[0].host_bytes, 32e6);
  EXPECT_LT(held[1].device_bytes - held[0].device_bytes, 64e6);
  EXPECT_LT(held[1].opengl_objects - held[0].opengl_objects, 60);
}

}  // namespace
}  // namespace motes::test
