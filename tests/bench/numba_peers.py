"""What a user would write in place of softsim's kernel: the q8 step, and a sweep's metrics, in Numba.

All use 64-bit integers, as the solver does, but check no range. The two sweeps have one K and C a plant,
return the columns of `finish`, and assume that the anchor moves in the last tick.
"""

import numba
import numpy as np

inline = numba.njit(inline="always", error_model="numpy")
compiled = numba.njit(error_model="numpy")
parallel = numba.njit(parallel=True, error_model="numpy")

BLOCK = 128
K, C, LIMIT, X, Y, Z, VX, VY, VZ, TOTAL, PEAK, CLAMPS = range(
    0, 12 * BLOCK, BLOCK
)  # Where each row of a block starts.


@inline
def over_1024(value):
    """Towards zero, with no branch."""
    return (value + ((value >> 63) & 1023)) >> 10


@inline
def integrate(offset, velocity, k, c):
    velocity -= over_1024(offset * k) + over_1024(velocity * c)
    return offset + velocity, velocity


@inline
def clamp(offset, velocity, limit, length):
    """Doubles are exact at these sizes, and divide faster than integers."""
    return np.int64(offset * limit / length), np.int64(velocity * 0.5)


@inline
def snap(offset, velocity, k, c):
    keeps = (abs(offset) * k >= 1024) | (abs(velocity) * c >= 1024)
    return (offset if keeps else 0), (velocity if keeps else 0)


@inline
def tick(x, y, z, vx, vy, vz, k, c, limit):
    """`k` and `c` have a value for each axis."""
    x, vx = integrate(x, vx, k[0], c[0])
    y, vy = integrate(y, vy, k[1], c[1])
    z, vz = integrate(z, vz, k[2], c[2])
    square = x * x + y * y + z * z
    hits = square > limit * limit
    if hits:
        length = np.floor(np.sqrt(np.float64(square)))
        x, vx = clamp(x, vx, limit, length)
        y, vy = clamp(y, vy, limit, length)
        z, vz = clamp(z, vz, limit, length)
    x, vx = snap(x, vx, k[0], c[0])
    y, vy = snap(y, vy, k[1], c[1])
    z, vz = snap(z, vz, k[2], c[2])
    return x, y, z, vx, vy, vz, hits


@inline
def move(state, anchor, k, c, limit):
    """One tick of a position and a velocity, for a spring with four branches."""
    x, y, z = state[0] - anchor[0], state[1] - anchor[1], state[2] - anchor[2]
    side = 2 if y < 0 else 1
    x, y, z, vx, vy, vz, _ = tick(
        x, y, z, state[3], state[4], state[5], (k[0], k[side], k[3]), (c[0], c[side], c[3]), limit
    )
    return x + anchor[0], y + anchor[1], z + anchor[2], vx, vy, vz


@inline
def put(row, state):
    row[0], row[1], row[2], row[3], row[4], row[5] = state


@compiled
def point_by_point(ks, cs, limits, anchors):
    states = np.empty((len(ks), 6), np.int64)
    for point in range(len(ks)):
        state = anchors[0, 0], anchors[0, 1], anchors[0, 2], 0, 0, 0
        for at in range(1, len(anchors)):
            state = move(state, anchors[at], ks[point], cs[point], limits[point])
        put(states[point], state)
    return states


@compiled
def tick_by_tick(ks, cs, limits, anchors):
    states = np.zeros((len(ks), 6), np.int64)
    states[:, :3] = anchors[0]
    for anchor in anchors[1:]:
        for point in range(len(ks)):
            put(states[point], move(states[point], anchor, ks[point], cs[point], limits[point]))
    return states


@compiled
def record(ks, cs, limits, anchors):
    """Every state, where each point has anchors of its own."""
    states = np.zeros((len(anchors), len(ks), 6), np.int64)
    states[0, :, :3] = anchors[0]
    for at in range(1, len(anchors)):
        for point in range(len(ks)):
            put(
                states[at, point],
                move(states[at - 1, point], anchors[at, point], ks[point], cs[point], limits[point]),
            )
    return states


@inline
def finish(row, anchors, hold, x, y, z, vx, vy, vz, k, c, limit):
    """Completes `row`: the squares' sum and peak, clamped ticks, the hash, and ticks to rest or -1."""
    last = anchors[-1]
    state = np.uint64(14695981039346656037)
    for word in (len(anchors) - 1, x + last[0], y + last[1], z + last[2], vx, vy, vz):
        for shift in range(0, 64, 8):
            state = (state ^ np.uint64((word >> shift) & 255)) * np.uint64(1099511628211)
    ticks = 0
    while ticks < hold and x | y | z | vx | vy | vz:
        x, y, z, vx, vy, vz, _ = tick(x, y, z, vx, vy, vz, (k, k, k), (c, c, c), limit)
        ticks += 1
    row[3], row[4] = np.int64(state), -1 if x | y | z | vx | vy | vz else ticks


@parallel
def plant_by_plant(ks, cs, limits, anchors, hold):
    steps = anchors[1:] - anchors[:-1]
    rows = np.empty((len(ks), 5), np.int64)
    for plant in numba.prange(len(ks)):
        k, c, limit = ks[plant], cs[plant], limits[plant]
        x = y = z = vx = vy = vz = total = peak = clamps = 0
        for at in range(len(steps)):
            x, y, z, vx, vy, vz, hits = tick(
                x - steps[at, 0], y - steps[at, 1], z - steps[at, 2], vx, vy, vz, (k, k, k), (c, c, c), limit
            )
            square = x * x + y * y + z * z
            total, peak, clamps = total + square, max(peak, square), clamps + hits
        rows[plant, 0], rows[plant, 1], rows[plant, 2] = total, peak, clamps
        finish(rows[plant], anchors, hold, x, y, z, vx, vy, vz, k, c, limit)
    return rows


@compiled
def run_block(block, steps):
    """Fixed offsets into one array let LLVM vectorise the first and last inner loops."""
    for at in range(len(steps)):
        sx, sy, sz = steps[at]
        outside = 0
        for i in range(BLOCK):
            ki, ci = block[K + i], block[C + i]
            a, block[VX + i] = integrate(block[X + i] - sx, block[VX + i], ki, ci)
            b, block[VY + i] = integrate(block[Y + i] - sy, block[VY + i], ki, ci)
            d, block[VZ + i] = integrate(block[Z + i] - sz, block[VZ + i], ki, ci)
            block[X + i], block[Y + i], block[Z + i] = a, b, d
            outside += a * a + b * b + d * d > block[LIMIT + i] ** 2
        for i in range(BLOCK if outside else 0):
            square = block[X + i] ** 2 + block[Y + i] ** 2 + block[Z + i] ** 2
            if square > block[LIMIT + i] ** 2:
                length = np.floor(np.sqrt(np.float64(square)))
                block[X + i], block[VX + i] = clamp(block[X + i], block[VX + i], block[LIMIT + i], length)
                block[Y + i], block[VY + i] = clamp(block[Y + i], block[VY + i], block[LIMIT + i], length)
                block[Z + i], block[VZ + i] = clamp(block[Z + i], block[VZ + i], block[LIMIT + i], length)
                block[CLAMPS + i] += 1
        for i in range(BLOCK):
            ki, ci = block[K + i], block[C + i]
            a, block[VX + i] = snap(block[X + i], block[VX + i], ki, ci)
            b, block[VY + i] = snap(block[Y + i], block[VY + i], ki, ci)
            d, block[VZ + i] = snap(block[Z + i], block[VZ + i], ki, ci)
            block[X + i], block[Y + i], block[Z + i] = a, b, d
            square = a * a + b * b + d * d
            block[TOTAL + i] += square
            block[PEAK + i] = max(block[PEAK + i], square)


@parallel
def block_by_block(ks, cs, limits, anchors, hold):
    steps = anchors[1:] - anchors[:-1]
    rows = np.empty((len(ks), 5), np.int64)
    for index in numba.prange((len(ks) + BLOCK - 1) // BLOCK):
        first = index * BLOCK
        count = min(BLOCK, len(ks) - first)
        block = np.zeros((12, BLOCK), np.int64)
        for i in range(BLOCK):
            plant = first + min(i, count - 1)
            block[0, i], block[1, i], block[2, i] = ks[plant], cs[plant], limits[plant]
        run_block(block.reshape(-1), steps)
        for i in range(count):
            k, c, limit, x, y, z, vx, vy, vz, total, peak, clamps = block[:, i]
            rows[first + i, 0], rows[first + i, 1], rows[first + i, 2] = total, peak, clamps
            finish(rows[first + i], anchors, hold, x, y, z, vx, vy, vz, k, c, limit)
    return rows
