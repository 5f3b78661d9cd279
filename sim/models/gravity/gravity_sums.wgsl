// The direct sum of the attractions. `attraction` is traced.

struct Params {
  stride: u32,  // of the three arrays in `attractions`
  count: u32,
  first_source: u32,  // a multiple of the tile size
  end_source: u32,
  has_source_list: u32,
  softening_squared: f32,
}

var<uniform> params: Params;
var<storage, read> points: array<vec4f>;
var<storage, read> source_list: array<u32>;
var<storage, read_write> attractions: array<f32>;

fn attractions_of(i: u32) -> vec3f {
  return vec3f(attractions[i], attractions[params.stride + i], attractions[2 * params.stride + i]);
}

fn source_at(k: u32) -> vec4f {
  if k >= params.end_source {
    return vec4f();
  }
  if params.has_source_list != 0 {
    return points[source_list[k]];
  }
  return points[k];
}

// A group has one body per thread, and its threads form four teams. Each team applies a quarter of the sources to
// all the group's bodies, four to a thread, so that one read of a source serves four interactions.
const teams = 4u;
const team_size = group_size / teams;

var<workgroup> tile: array<vec4f, tile_size>;
var<workgroup> team_sums: array<array<vec3f, group_size>, teams>;
var<private> positions: array<vec3f, 4>;
var<private> sums: array<vec3f, 4>;

fn add_source(k: u32) {
  let source = tile[k];
  sums[0] += attraction(positions[0], source.xyz, source.w, params.softening_squared);
  sums[1] += attraction(positions[1], source.xyz, source.w, params.softening_squared);
  sums[2] += attraction(positions[2], source.xyz, source.w, params.softening_squared);
  sums[3] += attraction(positions[3], source.xyz, source.w, params.softening_squared);
}

fn add_four_sources(k: u32) {
  add_source(k);
  add_source(k + 1);
  add_source(k + 2);
  add_source(k + 3);
}

// Adds the attractions of a range of sources, which the group loads a tile at a time. Each tile has its own partial
// sum, so the result does not depend on how the range was split.
@compute @workgroup_size(group_size)
fn add_attractions(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first_body = group_index(group) * group_size;
  let team = thread / team_size;
  let slots = thread % team_size + vec4u(0, 1, 2, 3) * team_size;
  let bodies = min(first_body + slots, vec4u(params.count - 1));
  positions = array(points[bodies[0]].xyz, points[bodies[1]].xyz, points[bodies[2]].xyz, points[bodies[3]].xyz);
  let i = first_body + thread;
  var total = vec3f();
  if params.first_source > 0 && i < params.count {
    total = attractions_of(i);
  }

  for (var first = params.first_source; first < params.end_source; first += tile_size) {
    for (var k = thread; k < tile_size; k += group_size) {
      tile[k] = source_at(first + k);
    }
    workgroupBarrier();
    sums = array<vec3f, 4>();
    let used = min(params.end_source - first, tile_size);
    for (var k = 8 * team; k < used; k += 8 * teams) {
      add_four_sources(k);
      add_four_sources(k + 4);
    }
    team_sums[team][slots[0]] = sums[0];
    team_sums[team][slots[1]] = sums[1];
    team_sums[team][slots[2]] = sums[2];
    team_sums[team][slots[3]] = sums[3];
    workgroupBarrier();
    total += (team_sums[0][thread] + team_sums[1][thread]) + (team_sums[2][thread] + team_sums[3][thread]);
  }

  if i < params.count {
    attractions[i] = total.x;
    attractions[params.stride + i] = total.y;
    attractions[2 * params.stride + i] = total.z;
  }
}
