# Without an accounting database, Slurm forgets a job MinJobAge after its end, and Snakemake's
# executor would wait for it for ever. Here it counts as ended, and its output says how.
import snakemake_executor_plugin_slurm as slurm

CHECK_JOBS, QUERY_JOBS, AWAITED = slurm.Executor.check_active_jobs, slurm.query_job_status, set()


def check_jobs(executor, active):
    AWAITED.clear()
    AWAITED.update(job.external_jobid for job in active)
    return CHECK_JOBS(executor, active)


async def query_jobs(command, logger):
    states, seconds = await QUERY_JOBS(command, logger)
    if states is None:  # the executor would drop its jobs, and not ask again
        return {}, 0.0
    listed = {job.partition("_")[0] for job in states}  # by the number of its array, if in one
    forgotten = [job for job in AWAITED if job.partition("_")[0] not in listed]
    return dict.fromkeys(forgotten * command.startswith("squeue"), "COMPLETED") | states, seconds


slurm.Executor.check_active_jobs, slurm.query_job_status = check_jobs, query_jobs
# For a short MinJobAge it would turn to sacct, which needs that database.
slurm.get_min_job_age = lambda: float("inf")
