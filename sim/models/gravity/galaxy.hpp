#pragma once

#include "sim/core/particle_vertex.hpp"
#include "sim/core/source.hpp"

// A disc galaxy in equilibrium, after Hernquist (1993): an exponential disc, in a bulge and a halo that are
// Plummer spheres. Here G, the whole mass and the disc's scale length are 1.
namespace motes::gravity::galaxy {

struct Sphere {
  double mass, radius;
};

// The halo outweighs the disc enough to keep it from forming a bar, and is compact enough to let tails out.
inline constexpr double disc_mass = 0.1;
inline constexpr double disc_height = 0.14;
inline constexpr double toomre_q = 1.35;
MOTES_HD constexpr Sphere bulge() {
  return {0.03, 0.3};
}
MOTES_HD constexpr Sphere halo() {
  return {0.87, 3.2};
}

// Of every ten bodies, five are the disc's, one is the bulge's and four are the halo's.
enum class Part : std::uint8_t { disc, bulge, halo };

MOTES_HD Part part_of(std::int64_t i) {
  const std::uint32_t place = static_cast<std::uint32_t>(i) % 10;
  if (place % 2 == 0) return Part::disc;
  return place == 5 ? Part::bulge : Part::halo;
}

// The share of its part's mass that starts inside body i. It follows from the index, so that a colour can too.
MOTES_HD float depth_of(std::int64_t i) {
  return (static_cast<float>((static_cast<std::uint32_t>(i / 2) * 0x9E3779B9U) >> 9U) + 0.5F) * 0x1p-23F;
}

// Stars keep the colour of where they were born. The halo is dark matter, and is barely drawn.
MOTES_HD float packed_colour_of(std::int64_t i) {
  const Part part = part_of(i);
  if (part == Part::disc) return pack_colour(1.0F, 0.9F - 0.75F * depth_of(i));
  return part == Part::bulge ? pack_colour(1.0F, 1.0F) : pack_colour(0.05F, 0.0F);
}

// The pull at a radius, over that radius: the square of a circular orbit's angular speed.
MOTES_HD double pull_of_spheres(double radius, double softening) {
  const double squared = radius * radius + softening * softening;
  return over_sqrt_cubed(bulge().mass, squared + bulge().radius * bulge().radius) +
         over_sqrt_cubed(halo().mass, squared + halo().radius * halo().radius);
}

// The disc's term is a fit to Freeman's (1970) curve, lowered for the thickness.
MOTES_HD double pull_in_plane(double radius, double softening) {
  return pull_of_spheres(radius, softening) + disc_mass / (((radius - 1.4) * radius + 3.8) * radius + 0.8);
}

MOTES_HD Body in_disc(double depth, double softening, Random& random) {
  const double outside = 1 - 0.985 * depth;
  double radius = std::sqrt(2 * depth) - std::log(outside);
  for (int k = 0; k < 5; ++k) radius += (std::log((1 + radius) / outside) - radius) * (1 + radius) / radius;
  const double surface_density = disc_mass / two_pi<double> * std::exp(-radius);
  const double turning = pull_in_plane(radius, softening);
  const double epicyclic = 4 * turning + 100 * (pull_in_plane(1.01 * radius, softening) - turning);

  const double radial = toomre_q * 3.36 * surface_density / std::sqrt(epicyclic);
  const double ratio = epicyclic / (4 * turning);
  const double own_weight = std::numbers::pi * surface_density * disc_height / (1 + softening / disc_height);
  const double vertical =
      std::sqrt(own_weight + 0.82 * disc_height * disc_height * pull_of_spheres(radius, softening));
  const double mean =
      std::sqrt(positive_part(turning * radius * radius + radial * radial * (1 - ratio - 2 * radius)));

  const double angle = two_pi<double> * random.uniform<double>();
  const Vec3d outwards{std::cos(angle), std::sin(angle), 0};
  const Vec3d along{-outwards.y, outwards.x, 0};
  const double height = disc_height * std::atanh(random.between(-0.99, 0.99));
  const Vec3d chance = random.bell3<double>();
  return {outwards * radius + Vec3d{0, 0, height},
          outwards * (radial * chance.x) + along * (mean + radial * std::sqrt(ratio) * chance.y) +
              Vec3d{0, 0, vertical * chance.z},
          disc_mass / 0.5};
}

// Speeds are spread as in a polytrope, q^2 (1 - q^2)^k for the share q of the escape speed, with the k that
// gives the dispersion of Jeans's equation. That is exact for a Plummer sphere alone.
MOTES_HD Body in_sphere(const Sphere& sphere, double depth, double softening, Random& random) {
  const double root = std::cbrt(0.99 * depth);
  const double radius = sphere.radius * root / std::sqrt(1 - root * root);
  const double core = sphere.radius * sphere.radius;

  // Both integrals run from here to infinity, over r = radius + scale u / (1 - u).
  constexpr int steps = 24;
  const double scale = radius + 2 * sphere.radius;
  double dispersion = 0;
  double depth_of_well = 0;
  for (int k = 0; k < steps; ++k) {
    const double u = (k + 0.5) / steps;
    const double r = radius + scale * u / (1 - u);
    const double pull = r * pull_of_spheres(r, softening) + disc_mass * (1 - (1 + r) * std::exp(-r)) / (r * r);
    const double work = pull * scale / ((1 - u) * (1 - u) * steps);
    const double thinning = (radius * radius + core) / (r * r + core);
    depth_of_well += work;
    dispersion += work * thinning * thinning * std::sqrt(thinning);
  }
  const double index = depth_of_well / dispersion - 2.5;
  const double peak = std::pow(index / (index + 1), index) / (index + 1);
  const double largest = lesser(3 * inverse_sqrt(index + 1), 1.0);
  double share = 0;
  for (bool accepted = false; !accepted;) {
    share = largest * random.uniform<double>();
    accepted = !(peak * random.uniform<double>() > share * share * std::pow(1 - share * share, index));
  }
  return {random.direction<double>() * radius,
          random.direction<double>() * (share * std::sqrt(2 * depth_of_well)), sphere.mass};
}

// Its mass is relative to the mean.
MOTES_HD Body emit(const Source<double>& source, std::int64_t i, Random& random) {
  const double softening = source.softening / source.radius;
  const Part part = part_of(i);
  Body body = part == Part::disc
                  ? in_disc(depth_of(i), softening, random)
                  : in_sphere(part == Part::bulge ? bulge() : halo(), depth_of(i), softening, random);
  if (part != Part::disc) body.mass /= part == Part::bulge ? 0.1 : 0.4;
  return {
      source.centre + shapes::from_frame(source.axis, body.position * source.radius),
      source.velocity + shapes::from_frame(source.axis, body.velocity * std::sqrt(source.pull / source.radius)),
      body.mass};
}

}  // namespace motes::gravity::galaxy
