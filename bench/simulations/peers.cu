// The simulations in CUDA C, as a practised hand would write them, and with nvcc's default of
// contracting a * b + c. Given a number of steps and some names, it prints for each the name, the
// seconds of a step and the checksum. simulations.lua says how those are found.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace {

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(result));
  exit(1);
}

float noise(unsigned i, unsigned seed) {
  unsigned h = i * 747796405u + seed * 2891336453u + 1;
  h = (h ^ (h >> 16)) * 0x7feb352du;
  h = (h ^ (h >> 15)) * 0x846ca68bu;
  return (float)((h ^ (h >> 16)) >> 8) / 16777216.f;
}

template <class T> T *upload(const std::vector<T> &host) {
  T *device;
  check(cudaMalloc(&device, host.size() * sizeof(T)));
  check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class T> T *zeros(int n) { return upload(std::vector<T>(n)); }

int blocks(int n) { return (n + 255) / 256; }
__device__ int thread_index() { return blockIdx.x * 256 + threadIdx.x; }

struct Simulation {
  std::function<void()> step;
  const void *result; // after an even number of steps
  int count;
  bool has_integers = false; // or else floats
};

__global__ void drift(float4 *p, const float4 *v, int n, float dt) {
  int i = thread_index();
  if (i >= n) return;
  float4 a = p[i], u = v[i];
  p[i] = make_float4(a.x + u.x * dt, a.y + u.y * dt, a.z + u.z * dt, a.w);
}

// All pairs, through tiles in shared memory. n is a multiple of 256.
__global__ void attract(const float4 *__restrict__ p, float4 *v, int n, float dt, float softening) {
  __shared__ float4 tile[256];
  int i = thread_index();
  float4 me = p[i];
  float ax = 0, ay = 0, az = 0;
  for (int first = 0; first < n; first += 256) {
    tile[threadIdx.x] = p[first + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int k = 0; k < 256; k++) {
      float4 q = tile[k];
      float dx = q.x - me.x, dy = q.y - me.y, dz = q.z - me.z;
      float r = rsqrtf(softening + dz * dz + dy * dy + dx * dx), s = q.w * r * r * r;
      ax += dx * s, ay += dy * s, az += dz * s;
    }
    __syncthreads();
  }
  v[i].x += ax * dt, v[i].y += ay * dt, v[i].z += az * dt;
}

Simulation nbody() {
  const int n = 65536;
  std::vector<float4> bodies(n);
  for (int i = 0; i < n; i++)
    bodies[i] = make_float4(noise(i, 1), noise(i, 2), noise(i, 3), (noise(i, 4) + .5f) / n);
  float4 *p = upload(bodies), *v = zeros<float4>(n);
  auto step = [=] {
    attract<<<blocks(n), 256>>>(p, v, n, 1e-3f, 1e-3f);
    drift<<<blocks(n), 256>>>(p, v, n, 1e-3f);
  };
  return {step, v, 4 * n};
}

__constant__ float4 spheres[8];

__device__ float scene(float x, float y, float z) {
  float d = y + 1;
  for (float4 sphere : spheres) {
    float dx = x - sphere.x, dy = y - sphere.y, dz = z - sphere.z;
    float e = sqrtf(dx * dx + dy * dy + dz * dz) - sphere.w, h = fmaxf(.25f - fabsf(d - e), 0);
    d = fminf(d, e) - h * h;
  }
  return d;
}

__device__ float shade_at(float x, float y, float z) {
  float shade = 1, s = .05f;
  for (int i = 0; i < 32; i++) {
    float d = scene(x + .48f * s, y + .8f * s, z - .36f * s);
    shade = fminf(shade, 8 * d / s);
    s += fmaxf(d, .02f);
    if (shade < .01f || s > 8) break;
  }
  return fmaxf(shade, 0);
}

// One thread for each pixel, in blocks of 16 x 8.
__global__ void render(float *image, int w, int h) {
  int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 8 + threadIdx.y;
  float u = (px - w * .5f) / h, v = (h * .5f - py) / h, k = rsqrtf(u * u + v * v + 1);
  float dx = u * k, dy = v * k, dz = k, t = 0;
  bool hit = false;
  for (int i = 0; i < 96; i++) {
    float d = scene(dx * t, dy * t, dz * t);
    if ((hit = d < 1e-3f)) break;
    t += d;
    if (t > 30) break;
  }
  if (!hit) {
    image[py * w + px] = .5f + .3f * dy;
    return;
  }
  float x = dx * t, y = dy * t, z = dz * t, c = scene(x, y, z);
  float nx = scene(x + .01f, y, z) - c, ny = scene(x, y + .01f, z) - c,
        nz = scene(x, y, z + .01f) - c;
  float lit = fmaxf((nx * .48f + ny * .8f - nz * .36f) * rsqrtf(nx * nx + ny * ny + nz * nz), 0);
  image[py * w + px] = .1f + .9f * lit * shade_at(x, y, z);
}

Simulation raymarch() {
  const int w = 3840, h = 2160;
  float4 given[8];
  for (int i = 0; i < 8; i++)
    given[i] = make_float4(noise(i, 1) * 6 - 3, noise(i, 2) * 1.5f - .5f, noise(i, 3) * 3 + 4,
                           noise(i, 4) * .5f + .4f);
  check(cudaMemcpyToSymbol(spheres, given, sizeof given));
  float *image = zeros<float>(w * h);
  return {[=] { render<<<dim3(w / 16, h / 8), dim3(16, 8)>>>(image, w, h); }, image, w * h};
}

__global__ void heat(const float *__restrict__ u, float *__restrict__ v, int w, float k) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
      i = y * w + x;
  float c = u[i];
  bool is_border = x == 0 || y == 0 || x == w - 1 || y == w - 1;
  v[i] = is_border ? c : c + k * (u[i - 1] + u[i + 1] + u[i - w] + u[i + w] - 4 * c);
}

Simulation stencil() {
  const int w = 4096;
  std::vector<float> cells(w * w);
  for (int i = 0; i < w * w; i++) cells[i] = noise(i, 1);
  float *u = upload(cells), *v = upload(cells);
  auto step = [=]() mutable {
    heat<<<dim3(w / 64, w / 4), dim3(64, 4)>>>(u, v, w, .2f);
    std::swap(u, v);
  };
  return {step, u, w * w};
}

struct Spring {
  int a, b;
  float rest;
};

// One thread for each spring, which adds to both its ends.
__global__ void pull(const Spring *__restrict__ springs, const float4 *__restrict__ p, float4 *f,
                     int n) {
  if (thread_index() >= n) return;
  Spring s = springs[thread_index()];
  float4 a = p[s.a], b = p[s.b];
  float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
  float r = sqrtf(dx * dx + dy * dy + dz * dz), k = 500 * (r - s.rest) / r;
  atomicAdd(&f[s.a].x, k * dx), atomicAdd(&f[s.a].y, k * dy), atomicAdd(&f[s.a].z, k * dz);
  atomicAdd(&f[s.b].x, -k * dx), atomicAdd(&f[s.b].y, -k * dy), atomicAdd(&f[s.b].z, -k * dz);
}

__global__ void advance(float4 *p, float4 *v, float4 *f, float dt) {
  int i = thread_index();
  float4 a = p[i], u = v[i], g = f[i];
  u = make_float4((u.x + g.x * dt) * .999f, (u.y + g.y * dt) * .999f, (u.z + g.z * dt) * .999f, 0);
  p[i] = make_float4(a.x + u.x * dt, a.y + u.y * dt, a.z + u.z * dt, 0);
  v[i] = u;
  f[i] = float4{};
}

Simulation cloth() {
  const int w = 1024, n = w * w;
  std::vector<float4> masses(n);
  std::vector<Spring> list;
  for (int i = 0; i < n; i++) {
    volatile float jx = .2f * noise(i, 1), jy = .2f * noise(i, 2); // rounded, as in Lua
    masses[i] = make_float4(i % w + jx, i / w + jy, .2f * noise(i, 3), 0);
    for (int d = 0; d < 4; d++) {
      int px = i % w + (d == 1 ? 0 : d == 3 ? -1 : 1), py = i / w + (d != 0);
      if (px >= 0 && px < w && py < w) list.push_back({i, py * w + px, d < 2 ? 1.f : 1.41421356f});
    }
  }
  int count = list.size();
  Spring *springs = upload(list);
  float4 *p = upload(masses), *v = zeros<float4>(n), *f = zeros<float4>(n);
  auto step = [=] {
    pull<<<blocks(count), 256>>>(springs, p, f, count);
    advance<<<blocks(n), 256>>>(p, v, f, .005f);
  };
  return {step, v, 4 * n};
}

constexpr int GRID = 48, CELLS = GRID * GRID * GRID, CELL_BITS = 17;

__device__ int cell_along(float p) { return min(max((int)floorf(p), 0), GRID - 1); }

__global__ void find_cells(const float4 *p, int *cell, int *order) {
  int i = thread_index();
  cell[i] = (cell_along(p[i].z) * GRID + cell_along(p[i].y)) * GRID + cell_along(p[i].x);
  order[i] = i;
}

// Also notes where each cell's particles start.
__global__ void reorder(const int *cell, const int *order, const float4 *p, const float4 *v,
                        float4 *sorted_p, float4 *sorted_v, int *first, int n) {
  int i = thread_index();
  sorted_p[i] = p[order[i]], sorted_v[i] = v[order[i]];
  for (int c = i ? cell[i - 1] + 1 : 0; c <= cell[i]; c++) first[c] = i;
  for (int c = cell[i] + 1; i == n - 1 && c <= CELLS; c++) first[c] = n;
}

template <class Visit> __device__ void each_neighbour(float4 me, const int *first, Visit visit) {
  int ix = cell_along(me.x), iy = cell_along(me.y), iz = cell_along(me.z);
  for (int cz = max(iz - 1, 0); cz <= min(iz + 1, GRID - 1); cz++) {
    for (int cy = max(iy - 1, 0); cy <= min(iy + 1, GRID - 1); cy++) {
      for (int cx = max(ix - 1, 0); cx <= min(ix + 1, GRID - 1); cx++) {
        int c = (cz * GRID + cy) * GRID + cx;
        for (int j = first[c], end = first[c + 1]; j < end; j++) visit(j);
      }
    }
  }
}

// A particle's density travels as the fourth part of its speed.
__global__ void find_density(const float4 *__restrict__ p, float4 *v,
                             const int *__restrict__ first) {
  float4 me = p[thread_index()];
  float sum = 0;
  each_neighbour(me, first, [&](int j) {
    float4 q = p[j];
    float dx = me.x - q.x, dy = me.y - q.y, dz = me.z - q.z, w = 1 - (dx * dx + dy * dy + dz * dz);
    if (w > 0) sum += w * w * w;
  });
  v[thread_index()].w = sum;
}

__global__ void push(const float4 *__restrict__ p, const float4 *__restrict__ v,
                     const int *__restrict__ first, float4 *next_p, float4 *next_v, float dt) {
  int i = thread_index();
  float4 me = p[i], u = v[i];
  float ax = 0, ay = 0, az = 0;
  each_neighbour(me, first, [&](int j) {
    float4 q = p[j];
    float dx = me.x - q.x, dy = me.y - q.y, dz = me.z - q.z, r2 = dx * dx + dy * dy + dz * dz;
    if (!(r2 < 1 && r2 > 0)) return;
    float4 other = v[j];
    float r = sqrtf(r2), weight = (1 - r) / other.w;
    float force = 2 * (u.w + other.w - 6) * weight * (1 - r) / r, drag = .1f * weight;
    ax += force * dx + drag * (other.x - u.x);
    ay += force * dy + drag * (other.y - u.y);
    az += force * dz + drag * (other.z - u.z);
  });
  next_v[i] = u = make_float4(u.x + ax * dt, u.y + ay * dt, u.z + az * dt, 0);
  next_p[i] = make_float4(me.x + u.x * dt, me.y + u.y * dt, me.z + u.z * dt, 0);
}

Simulation fluid() {
  const int n = 1 << 19;
  std::vector<float4> particles(n);
  for (int i = 0; i < n; i++)
    particles[i] = make_float4(noise(i, 1) * GRID, noise(i, 2) * GRID, noise(i, 3) * GRID, 0);
  float4 *p = upload(particles), *v = zeros<float4>(n);
  float4 *sorted_p = zeros<float4>(n), *sorted_v = zeros<float4>(n);
  int *cell = zeros<int>(2 * n), *order = zeros<int>(2 * n), *first = zeros<int>(CELLS + 1);
  auto sort = [=](void *scratch, size_t bytes) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, cell, cell + n, order, order + n, n, 0,
                                          CELL_BITS));
    return bytes;
  };
  size_t bytes = sort(nullptr, 0);
  char *scratch = zeros<char>(bytes);
  auto step = [=] {
    find_cells<<<blocks(n), 256>>>(p, cell, order);
    sort(scratch, bytes);
    reorder<<<blocks(n), 256>>>(cell + n, order + n, p, v, sorted_p, sorted_v, first, n);
    find_density<<<blocks(n), 256>>>(sorted_p, sorted_v, first);
    push<<<blocks(n), 256>>>(sorted_p, sorted_v, first, p, v, .01f);
  };
  return {step, v, 4 * n};
}

template <class T> __global__ void add_terms(T *sums, const int *place, const T *term) {
  atomicAdd(sums + place[thread_index()], term[thread_index()]);
}

template <class T, int BITS> Simulation sums() {
  const int n = 1 << 24;
  std::vector<int> places(n);
  std::vector<T> terms(n);
  for (int i = 0; i < n; i++) places[i] = noise(i, 1) * (1 << BITS), terms[i] = noise(i, 2) * 16;
  int *place = upload(places);
  T *term = upload(terms), *total = zeros<T>(1 << BITS);
  return {[=] { add_terms<<<blocks(n), 256>>>(total, place, term); }, total, 1 << BITS,
          std::is_integral_v<T>};
}

double run(Simulation &simulation, int steps) {
  auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < steps; k++) simulation.step();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / steps;
}

template <class T> double checksum(const Simulation &simulation) {
  std::vector<T> result(simulation.count);
  check(cudaMemcpy(result.data(), simulation.result, result.size() * sizeof(T),
                   cudaMemcpyDeviceToHost));
  double sum = 0;
  for (T x : result) sum += (double)x * x;
  return sum;
}

} // namespace

int main(int count, char **arguments) {
  const std::map<std::string, Simulation (*)()> all = {{"nbody", nbody},
                                                       {"raymarch", raymarch},
                                                       {"stencil", stencil},
                                                       {"cloth", cloth},
                                                       {"fluid", fluid},
                                                       {"f32-sums-20", sums<float, 20>},
                                                       {"f32-sums-10", sums<float, 10>},
                                                       {"i32-sums-20", sums<int, 20>},
                                                       {"i32-sums-10", sums<int, 10>}};
  for (int k = 2; k < count; k++) {
    Simulation simulation = all.at(arguments[k])();
    run(simulation, 2);
    double sum = (simulation.has_integers ? checksum<int> : checksum<float>)(simulation),
           seconds[5];
    for (double &round : seconds) round = run(simulation, atoi(arguments[1]));
    std::sort(std::begin(seconds), std::end(seconds));
    printf("%s %g %.9g\n", arguments[k], seconds[2], sum);
  }
}
