#include "app/classroom/exercises/exercise.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/error.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::exercises {
namespace {

TEST(Submission, NamesItsExerciseWhateverTheEditor) {
  const Submission file =
      parse_submission("a/Mine.CU", "\xEF\xBB\xBF// Ada\r\n//Motes  exercise :nbody \r\nx\r");
  EXPECT_EQ(file.exercise->function, "accelerate");
  EXPECT_EQ(file.language, Language::cuda);
  EXPECT_EQ(file.file_name, "Mine.CU");
  EXPECT_EQ(file.source, "// Ada\n//Motes  exercise :nbody \nx\n");
}

TEST(Submission, RefusalsNameTheCause) {
  const auto refusal = [](const char* file, const std::string& text) {
    return test::error_of<InputError>([&] { parse_submission(file, text); });
  };
  EXPECT_TRUE(test::contains(refusal("a.txt", "// motes exercise: nbody"), ".cu for CUDA"));
  EXPECT_TRUE(test::contains(refusal("a.cu", ""), "// motes exercise: NAME"));
  EXPECT_TRUE(test::contains(refusal("a.cu", "// motes exercise: nbodi"), "did you mean 'nbody'"));
  EXPECT_TRUE(test::contains(refusal("a.cu", std::string("/\0/\0", 4)), "UTF-8"));
  EXPECT_TRUE(test::contains(refusal("a.cu", std::string(1'000'001, ' ')), "too large"));
}

Words words_of(std::initializer_list<float> values) {
  Words words;
  for (const float value : values) words.push_back(as_word(value));
  return words;
}

// Each reference accepts values worked out by hand, and refuses them when the last is off by 1 part in 10,000.
void expect_reference(std::string_view name, const Arguments& before, const std::vector<Words>& outputs) {
  Arguments after = before;
  std::ranges::copy_backward(outputs, after.end());
  EXPECT_EQ(find_exercise(name).compare(before, after).value_or(Failure{}).message, "") << name;
  after.back().back() += 1600;
  EXPECT_TRUE(find_exercise(name).compare(before, after)) << name;
}

TEST(ExerciseReference, AgreesWithValuesWorkedOutByHand) {
  const Words zero = words_of({0});
  const Words zeros = words_of({0, 0});
  // 3 away with a softening of 4 is 5 away: the pull of 125 is then 3.
  expect_reference("integrate",
                   {{1},
                    words_of({0.5}),
                    words_of({125}),
                    words_of({16}),
                    zero,
                    zero,
                    words_of({3}),
                    words_of({2}),
                    zero,
                    zero},
                   {words_of({1}), zero, words_of({2.25}), words_of({2}), zero, words_of({-1.5})});
  expect_reference(
      "nbody", {{2}, zeros, zeros, words_of({0, 3}), words_of({250, 125}), words_of({16}), zeros, zeros, zeros},
      {words_of({3, -6})});
  const Words vx = words_of({3, 1});
  const Words vy = words_of({4, 2});
  const Words vz = words_of({0, 2});
  expect_reference("energy", {{2}, vx, vy, vz, words_of({2, 4}), zero}, {words_of({43})});
  expect_reference("histogram", {{2}, vx, vy, vz, words_of({4.8F}), {4}, {0, 0, 0, 0}}, {{0, 0, 1, 1}});
}

// One running sum is the least accurate sound order, and is what an atomicAdd for each particle does.
TEST(ExerciseReference, AdmitsARunningSumAtAnyCount) {
  const Exercise& energy = find_exercise("energy");
  for (const int n : {33, 4099, 100'000, 1'000'000, 4'200'000}) {
    const Arguments before = energy.random_arguments(n, 7);
    float total = 0;
    for (int i = 0; i < n; ++i) {
      const float speed = std::hypot(as_float(before[1][i]), as_float(before[2][i]), as_float(before[3][i]));
      total += as_float(before[4][i]) * speed * speed / 2;
    }
    Arguments after = before;
    after[5] = {as_word(total)};
    EXPECT_EQ(energy.compare(before, after).value_or(Failure{}).message, "");
  }
}

}  // namespace
}  // namespace motes::exercises
