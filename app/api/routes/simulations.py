from halfwise.app.api.inputs import Here, RequestKey, owner_router
from halfwise.app.schemas.jobs import Curve, Job, NewSimulation
from halfwise.app.services import simulations
from halfwise.core.theory.planner import Plan, PlanRequest, plan

router = owner_router("Simulation and planning")


@router.post("/sessions/{session_id}/simulations", status_code=202)
def start_simulation(here: Here, session_id: str, body: NewSimulation, key: RequestKey = None) -> Job:
    """Let a simulated oracle answer, from the pool's `truth_column` or a stream's hidden halfspace."""
    return simulations.start(here, session_id, body, key)


@router.get("/sessions/{session_id}/simulations")
def get_learning_curve(here: Here, session_id: str) -> Curve:
    """The error against the labels, as the simulations recorded it."""
    return simulations.curve(here, session_id)


@router.get("/jobs/{job_id}")
def get_job(here: Here, job_id: str) -> Job:
    return simulations.job(here, job_id)


@router.post("/plan")
def make_plan(body: PlanRequest) -> Plan:
    """The labels that `ogd` will take, beside the information limit and the bounds on passive learning."""
    return plan(body)
