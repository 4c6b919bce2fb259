"""Windkessels, against their equation."""

import numpy as np
import pytest
from cases import FORK, OBLIQUE_PIPE, PULSE
from pytest import approx
from scipy.integrate import solve_ivp


def windkessel_error(history, name, proximal, compliance, distal, far=0):
    """Against the equation, solved for the flow that the run measured."""
    time, flow, pressure = history["time"], -np.nan_to_num(history[f"{name}.flow_rate"]), history[f"{name}.p"]
    stored = solve_ivp(
        lambda t, p: (np.interp(t, time, flow) - (p - far) / distal) / compliance,
        (0, time[-1]),
        [far],
        t_eval=time,
        max_step=time[1],
    ).y[0]
    error = abs(pressure - stored - proximal * flow)[len(time) // 3 :].max() / abs(pressure[1:]).max()
    print(f"{name} is off by {error:.2%}")
    return error


def test_two_windkessels_follow_their_equations(whorl):
    history = whorl.run(FORK).table()
    assert windkessel_error(history, "low", 20, 0.02, 200, 7) < 0.01
    assert windkessel_error(history, "high", 60, 0.005, 300) < 0.01


def test_a_windkessel_that_is_nearly_shut_lets_the_run_be_steady(whorl):
    shut = "boundaries.high.windkessel={proximal=0; compliance=0; distal=1e9;}"
    settings = [shut, "boundaries.in.waveform=", "boundaries.low.windkessel.compliance=0", "domain.spacing=1/12"]
    run = whorl.run(FORK, *settings, "time={end=300; steady=1e-4;}")
    assert run.summary["status"] == "steady" and abs(run["high.flow_rate"]) < 1e-4 * 0.4


@pytest.mark.slow_on_gpu
def test_a_steady_stop_waits_for_a_windkessel_to_charge(whorl):
    """The flow of a single outlet is steady long before."""
    settings = ["boundaries.low=", "boundaries.in.waveform=", "boundaries.high.windkessel.compliance=0.1"]
    run = whorl.run(FORK, *settings, "domain.spacing=1/12", "time={end=1000; steady=1e-4;}")
    assert run.summary["status"] == "steady" and run["high.p"] == approx(0.4 * (60 + 300), rel=3e-3)


def test_a_great_resistance_is_stable(whorl):
    shut = ["boundaries.high.windkessel={proximal=3000; compliance=0; distal=0;}", "fluid.kinematic_viscosity=0.002"]
    history = whorl.run(FORK, *shut, 'boundaries.low={on="x+"; where="y < 0.5"; type="pressure"; pressure=0;}').table()
    assert abs(history["high.flow_rate"][50:]).max() < 0.02


def test_an_oblique_windkessel_through_backflow(whorl):
    outlet = (
        'boundaries.out={near=(2, 1, 1); type="windkessel"; windkessel={proximal=10; compliance=0.03; distal=80;};}'
    )
    history = whorl.run(OBLIQUE_PIPE, *PULSE, outlet, "constants.across=10", "time.end=16").table()
    assert history["out.flow_rate"][1:].max() > 0.5 and windkessel_error(history, "out", 10, 0.03, 80) < 0.01
