"""The faults that `make mutants` plants: for each file, (name, an expression there, what takes its place).

Two faults may change the same expression, but one expression may not lie inside another.
"""

SPRING = "(-tick.start.offset[axis] * spring.k[branch]) / coefficient_one"
DAMPER = "-((drag + bias(spring.rounding, drag)) / coefficient_one)"
SPEED = "state.velocity[axis] + tick.spring[axis] + tick.damper[axis]"
SCALED = "(motion.offset[axis] * limit) / length"
SNAPS = "spring.snap && k > 0 && c > 0"
NEAR = "std::abs(tick.clamped.offset[axis]) * k < coefficient_one"
SLOW = "std::abs(tick.clamped.velocity[axis]) * c < coefficient_one"
BELOW = "axis == 1 && offset < 0"
FINE = "std::llround(units * q8::per_unit)"

FAULTS = {
    "solver/q8.hpp": [
        ("the spring floors", SPRING, "(-tick.start.offset[axis] * spring.k[branch]) >> 10"),
        ("the damper floors", DAMPER, "-((drag + bias(spring.rounding, drag)) >> 10)"),
        (
            "the damper acts after the spring",
            DAMPER,
            "-(((state.velocity[axis] + tick.spring[axis]) * spring.c[branch]) / 1024)",
        ),
        (
            "spring and damper are rounded together",
            SPEED,
            "state.velocity[axis] - (tick.start.offset[axis] * spring.k[branch]"
            " + state.velocity[axis] * spring.c[branch]) / 1024",
        ),
        (
            "the position moves by the old velocity",
            "tick.start.offset[axis] + tick.integrated.velocity[axis]",
            "tick.start.offset[axis] + state.velocity[axis]",
        ),
        ("the y branches are swapped", BELOW, "axis == 1 && offset >= 0"),
        ("on the anchor counts as below", BELOW, "axis == 1 && offset <= 0"),
        ("the clamp acts on its radius", "square <= limit * limit", "square < limit * limit"),
        ("the clamp compares roots", "square <= limit * limit", "isqrt(square) <= limit"),
        ("the clamp divides first", SCALED, "motion.offset[axis] * (limit * 256 / length) / 256"),
        ("the clamp floors", SCALED, f"{SCALED} - (motion.offset[axis] * limit % length < 0 ? 1 : 0)"),
        ("the clamp halves by a shift", "motion.velocity[axis] /= 2", "motion.velocity[axis] >>= 1"),
        ("the clamp stops the point", "motion.velocity[axis] /= 2", "motion.velocity[axis] = 0"),
        ("the snap is dropped", SNAPS, "false"),
        ("the snap cannot be switched off", SNAPS, "k > 0 && c > 0"),
        ("a point with no spring snaps", SNAPS, "spring.snap && c > 0"),
        ("a point with no damper snaps", SNAPS, "spring.snap && k > 0"),
        ("the snap takes <= for the offset", NEAR, NEAR.replace("<", "<=")),
        ("the snap takes <= for the speed", SLOW, SLOW.replace("<", "<=")),
        ("the snap looks at the offset before the clamp", NEAR, NEAR.replace("clamped", "integrated")),
        ("the snap looks at the speed before the clamp", SLOW, SLOW.replace("clamped", "integrated")),
        (
            "the snap chooses its branch anew",
            "spring.k[tick.branch[axis]]",
            "spring.k[branch_of(axis, tick.clamped.offset[axis])]",
        ),
        ("the snap keeps the velocity", "tick.snapped.velocity[axis] = 0", "tick.snapped.velocity[axis]"),
        (
            "a kick replaces the velocity",
            "state.velocity[axis] += velocity[axis]",
            "state.velocity[axis] = velocity[axis]",
        ),
        ("rounding away only rounds up", "1 - coefficient_one", "0"),
        (
            "the speed cap scales by a rounded ratio",
            "(each * limit) / speed",
            "each * (limit * 256 / speed) / 256",
        ),
        ("a huge kick is not refused", "within(state.velocity, most_magnitude)", "true"),
        ("a huge speed is not refused", "!square_fits(tick.integrated.velocity)", "false"),
    ],
    "solver/q8.cpp": [
        (
            "K has no cap",
            "std::clamp<std::int64_t>(params.k[branch], 0, k_cap)",
            "std::max(params.k[branch], 0L)",
        ),
        (
            "C is capped at 1024",
            "std::clamp<std::int64_t>(params.c[branch], 0, c_cap)",
            "std::clamp(params.c[branch], 0L, 1024L)",
        ),
    ],
    "solver/q8_body.cpp": [
        (
            "the seed's hash shifts in zeros",
            "static_cast<std::uint64_t>(static_cast<std::int64_t>(h) >> bits)",
            "h >> bits",
        ),
        (
            "C is derived from the capped K",
            "c_for(k, std::llround(request.zeta * 1000))",
            "c_for(std::min(k, k_cap), std::llround(request.zeta * 1000))",
        ),
    ],
    "math/integer.hpp": [
        ("the root is rounded to the nearest", "root * root > static_cast<std::uint64_t>(n)", "false"),
    ],
    "solver/q8_lanes.cpp": [
        (
            "lanes count on the anchor as below",
            "hn::Lt(start_y, hn::Zero(Tag()))",
            "hn::Lt(start_y, hn::Set(Tag(), 1))",
        ),
        (
            "lanes round a whole drag away",
            "hn::IfThenZeroElse(is_whole, load(tile.bias, first))",
            "load(tile.bias, first)",
        ),
        ("lanes clamp on the radius", "hn::Set(WideTag(), 0xFFFF)", "hn::Set(WideTag(), 0x10000)"),
        ("lanes trust a rounded root", "hn::Gt(hn::Mul(root, root), square)", "hn::Gt(root, root)"),
        ("lanes trust the ratio", "is_at_least(remainder, length)", "hn::Gt(length, length)"),
        (
            "lanes slow a clamped point's neighbours",
            "hn::MaskFromVec(load(passing.outside, first))",
            "hn::Eq(speed, speed)",
        ),
    ],
    "solver/q8_tiles.hpp": [
        ("lanes are trusted under a wide clamp", "tile.clamps[lane] > 0", "false"),
    ],
    "solver/q8_tiles.cpp": [
        (
            "lanes take offsets that they cannot square",
            "speed + std::max(reach, pull - reach + 1) <= most_lane_offset",
            "true",
        ),
        (
            "lanes floor the snap's threshold",
            "(coefficient_one + coefficient - 1) / coefficient",
            "coefficient_one / coefficient",
        ),
    ],
    "solver/q8_batch.cpp": [
        ("the last tile's refusal wins", "std::min(first.value_or(*refusal), *refusal)", "*refusal"),
    ],
    "solver/q8_tally.cpp": [
        ("a sweep stays in lanes under a wide clamp", "member.spring.limit <= widest_lane_limit", "true"),
    ],
    "scene/model.cpp": [
        ("anchors are truncated", FINE, "static_cast<long long>(units * q8::per_unit)"),
        ("anchors round halves to even", FINE, "std::llrint(units * q8::per_unit)"),
        (
            "whole units round halves up",
            "std::llround(units)",
            "static_cast<long long>(std::floor(units + 0.5))",
        ),
        ("offsets do not turn", "rotate(pose.rotation, *point.offset_m)", "*point.offset_m"),
    ],
    "solver/path.cpp": [
        ("a longer tick looks like an overshoot", "step_s / last_step_s", "1.0"),
        ("a lead may outgrow the curve's own", "std::min(share, 1.0)", "share"),
        (
            "anchors move in straight lines",
            "slope + (slope - path.slope) * (step_s / (step_s + last_step_s))",
            "slope",
        ),
        ("a tracker is still as soon as it stops", "path.tangent == Basis{}", "true"),
    ],
    "solver/matched.cpp": [
        ("an undamped response is not corrected", "branch.c == 0", "false"),
        (
            "axes are taken at a sub-step's start",
            "static_cast<double>(index) + 0.5",
            "static_cast<double>(index)",
        ),
        ("a rise from the anchor crosses at once", "start.offset == 0 && start.velocity > 0", "false"),
        ("a sub-step may hold a whole swing", "std::ceil(spring.least_steps_per_s * step_s)", "0.0"),
        ("a point falls asleep on its anchor", "to_vec(hanging) + Vec3{}", "Vec3{}"),
    ],
    "solver/matched_arithmetic.hpp": [
        ("the clamp takes inward speed too", "outward > zero", "hit_clamp"),
        ("the clamp keeps the curve's overshoot", "pick(slack < zero, slack, zero)", "zero"),
        ("the clamp adds inward speed", "pick(slack < zero, slack, zero)", "slack"),
        ("air drag leaves out the anchor's speed", "branch.drag * drive.velocity", "splat(0)"),
        ("a switch waits for the sub-step's end", "any(if_switched > splat(1))", "false"),
    ],
    "solver/vrm_arithmetic.hpp": [
        (
            "a spring bone has no drag",
            "(now - load(state.before)) * load(bone.keep)",
            "now - load(state.before)",
        ),
        ("a spring bone ignores the step", "splat(tick.step_s)", "splat(1.0 / 64)"),
        ("a push-out is not put back on the bone", "held(bone, pivot, pushed, load)", "pushed"),
        ("univrm's capsule is met from the tail", "is_univrm && !collider->inside", "false"),
        ("godot's gravity does not turn", "tick.profile == rig::Profile::godot", "false"),
        ("an idle bone collides", "load(bone.is_idle) < splat(1)", "load(bone.is_idle) < splat(2)"),
    ],
    "solver/vrm.cpp": [
        ("the broad phase forgets a chain's reach", "std::sqrt(square) + reach_m", "std::sqrt(square)"),
    ],
    "solver/strands.cpp": [
        ("a chain feels all of its centre's motion", "1 - chain.inertia", "0.0"),
        (
            "a teleport does not turn a swing",
            "rig::carry(to, rig::back(from, tail.velocity_m_s))",
            "tail.velocity_m_s",
        ),
        ("nothing is pushed out", "needs_pushing_out(state)", "false"),
    ],
    "solver/strands_contacts.cpp": [
        ("contacts are not swept", "length(travel_of(state, span, share) - shift)", "0.0"),
        ("pushing out gives speed", "std::min(0.0, contact.gap_m) - clearance_m", "-clearance_m"),
        ("friction has no limit", "std::min(length(slip), contact.friction * depth_m)", "length(slip)"),
        ("the broad phase forgets that colliders move", "size_m + shift_m", "size_m"),
    ],
    "solver/strands_rounds.cpp": [
        ("a grab never lets go", "tick >= grab.release_tick", "false"),
        ("links push too", "!(length(apart) > span.most_m)", "false"),
    ],
    "solver/substeps.hpp": [
        ("the adaptive count has no budget", "budget / active", "wanted"),
    ],
    "vr/steering.cpp": [
        ("a hand does not lead its target", "drive.damping == Damping::world", "true"),
        ("braking forgets the load", "spare_n * group.inverse_mass", "aim.force_n * group.inverse_mass"),
        ("the torque has no budget", "aim.torque_n_m * h", "1e9"),
        ("a whirling prop's force is corrected once", "round < 16", "round < 1"),
        ("two hands do not lever", "std::min(aim.share, 1 - aim.share)", "0.0"),
        ("a pad is damped against the world", "group.velocity_m_s - body.drift_m_s", "group.velocity_m_s"),
        ("a held prop has no weight", "tick.params().gravity_m_s2 * tick.model.parts[own].mass_kg", "Vec3{}"),
    ],
    "vr/group.cpp": [
        ("a weld loses angular momentum", "wedge(r, u) * reduced_kg", "Vec3{}"),
        ("flight is Euler's", "group.fall_m_s2 * (time_s * 0.5)", "group.fall_m_s2 * time_s"),
    ],
    "vr/contacts.cpp": [
        ("a hand bounces on what it presses", "std::max(driven_m_s, 0.0)", "0.0"),
        ("every impact bounces", "blow_m_s > tick.params().bounce_m_s", "blow_m_s > 0"),
        ("a rigid body never slips", "friction * push", "1e9"),
        ("a rod rocks", "reading.gap_m < 2 * slop_m", "reading.gap_m < skin_m"),
        ("a rod rests on one point", "!a.is_long()", "true"),
    ],
    "vr/impact.cpp": [
        ("the sweep forgets turning", "dot(sweep, sweep) * length(arm)", "0.0"),
        ("the sweep's bound forgets length", "arm_m + tick.model.bodies[body].bound_m", "arm_m"),
    ],
    "vr/motion.cpp": [
        ("a hand meets its own torso", "!pair.senses", "true"),
        ("a snapped hand is thrown out of a wall", "nearest_of(tick, index).gap_m < -slop_m", "false"),
    ],
    "vr/grips.cpp": [
        ("a gripping hand snaps", "tick.state.hands[body].holds >= 0", "false"),
        (
            "strain is never forgotten",
            "stretch_m > grip.strain_m ? hand.strain_s + tick.step_s : 0",
            "hand.strain_s + tick.step_s",
        ),
        ("one hand breaks as two do", "tick.state.hands[1 - index].holds == hand.holds", "true"),
    ],
    "vr/play_space.cpp": [
        (
            "a teleport forgets the floor",
            "Vec3{head_m.x, state.floor_m, head_m.z}",
            "Vec3{head_m.x, 0, head_m.z}",
        ),
        (
            "a turn is about the origin",
            "turned_about(head_of(tick).position_m, turn, tick.state.play_space)",
            "turned_about({}, turn, tick.state.play_space)",
        ),
    ],
    "vr/upper_body.cpp": [
        (
            "the torso turns the long way",
            "wrapped(wanted_yaw(tick, head) - state.yaw_rad)",
            "wanted_yaw(tick, head) - state.yaw_rad",
        ),
        ("the lean has no hysteresis", "length(v) < full_m * arms.lean_until", "true"),
        ("an arm locks straight", "(upper_m + lower_m) * reach", "upper_m + lower_m"),
    ],
    "vr/avatar.cpp": [
        ("the look is not calibrated", "tick.number <= avatar.calibrate_tick", "tick.number == 0"),
        ("a pad moves no bone", "body.node != none", "false"),
    ],
    "bulk/particles_step.cpp": [
        ("a pull is not returned", "other.pulled - impulse", "other.pulled"),
        ("attraction is not softened", "dot(apart, apart) + softness", "dot(apart, apart) + softness * 1e-9"),
        (
            "a coarse group falls twice",
            "troop.kind == Kind::active ? gained + fall : gained",
            "gained + fall",
        ),
        ("drift ends no window", "most > model_->coarsening.drift_m", "false"),
    ],
    "bulk/particles_contacts.cpp": [
        ("a slow contact bounces", "approach > model_->params.bounce_m_s", "true"),
        ("a near miss is struck", "misses(a.position_m, closing_m_s, meeting, meet_at)", "false"),
        ("an overlap stays", "meeting.gap_m * push_share", "0.0"),
        ("a paddle strikes as if still", "b.carried_m_s + b.velocity_m_s", "b.velocity_m_s"),
    ],
    "bulk/particles_fits.cpp": [
        ("a fit's last node counts whole", "node == degree ? 0.5 : 1", "1.0"),
    ],
    "bulk/particles_summary.cpp": [
        ("a coarse group is never paid", "own.level == Level::coarse", "false"),
    ],
    "bulk/particles_expansion.cpp": [
        ("shells may overlap", "dot(each, each) > within * 1.000001", "within < HUGE_VAL"),
        ("a rebuilt group is whitened once", "pass < 2", "pass < 1"),
    ],
    "bulk/tissue_step.cpp": [
        ("a reduced tissue takes every sub-step", "level == Level::fine ? 1 : 0.25", "1.0"),
        ("viscosity is backward Euler", "square + whole * half_give", "square + whole * (half_give * 2)"),
    ],
    "bulk/tissue_levels.cpp": [
        ("a tissue comes back with the wrong volume", "round < volume_rounds", "round < 1"),
        ("a tissue drops its momentum", "vertex.velocity_m_s - state.path.tangent.at(home)", "Vec3{}"),
    ],
    "bulk/chain_step.cpp": [
        ("a bob feels all of its centre", "1 - arm.spring.inertia", "0.0"),
        ("a bob forgets its colliders", "bob.offset_m - rest_m", "bob.offset_m"),
        ("a bob does not trail", "drive_m_s * spring.trail_per_s", "Vec3{}"),
    ],
    "bulk/chain_changes.cpp": [
        ("a rigid chain keeps its swing", "to != Level::rigid", "true"),
        (
            "a reduced stride is not halved",
            "(stride.now - stride.before) * 0.5",
            "stride.now - stride.before",
        ),
    ],
    "bulk/policy.cpp": [
        ("a part drops with no hysteresis", "edge(band) * (1 + policy.hysteresis)", "edge(band)"),
        ("a part returns with no hysteresis", "edge(band - 1) * (1 - policy.hysteresis)", "edge(band - 1)"),
        ("checks have no budget", "cost.checks <= left.checks", "true"),
    ],
    "sim/q8_tick.hpp": [
        ("sub-steps take the row's anchor", "done == count", "true"),
    ],
    "sim/frames.cpp": [
        (
            "a long frame drops its newest ticks",
            "due_[frame] - (taken_[frame] - row)",
            "frame == 0 ? 0 : due_[frame - 1] + row - taken_[frame - 1]",
        ),
    ],
    "sim/state.cpp": [
        ("a q8 point sleeps through its tracker's move", "arc != nullptr && arc->is_still", "arc != nullptr"),
        ("a reseat reaches every tracker", "model.is_reseated(index, tick)", "true"),
        (
            "kicks come a tick late",
            "model.kicks_in(state.tick + 1, state.tick + 1)",
            "model.kicks_in(state.tick, state.tick)",
        ),
    ],
}
