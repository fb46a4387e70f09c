import { once } from "node:events";
import { printable } from "../../base/printable.js";
import { InputError } from "../../base/problem.js";
import { calibrationOf } from "../../check/calibrate/calibration.js";
import { claimsAsLoaded, claimsOnScrape } from "../../check/calibrate/claims.js";
import { settingsOf } from "../../check/calibrate/settings.js";
import { calibrationStatus } from "../../check/calibrate/status.js";
import { createProber, type Prober } from "../../mcp/probe/prober.js";
import { connectionTo } from "../../mcp/probe/target.js";
import { isModern, LEGACY } from "../../mcp/protocol/versions.js";
import { Dependency } from "../../real/calibrate/dependency.js";
import { runExperiments } from "../../real/calibrate/experiments.js";
import { masking } from "../../real/calibrate/masking.js";
import type { CalibrationOptions } from "../../real/calibrate/options.js";
import { Pages } from "../../real/calibrate/pages.js";
import { type CalibrationPlan, planCalibration } from "../../real/calibrate/plan.js";
import { restingSample } from "../../real/calibrate/sample.js";
import { type Connection, openDrillProxy } from "../../real/drill/proxy.js";
import { calibrationBriefing } from "../../report/calibrate/briefing.js";
import { calibrationJson, calibrationText } from "../../report/calibrate/result.js";
import { parseConfig } from "../../setup/config/load.js";
import { attend, briefingText } from "../attend.js";
import { parseLingerFlag } from "../drill-options.js";
import { EXIT, printJson } from "../output.js";
import { openConfig, refuseOtherServersPages } from "./config-file.js";
import { type CalibrateFlags, readCalibrationOptions } from "./options.js";
import { refuseToOverwrite, updateConfig } from "./update.js";

/** For closing our sessions after a signal. */
const FAREWELL_MS = 1500;

export default async function calibrate(url: string, flags: CalibrateFlags): Promise<void> {
  const config = openConfig(flags.config, flags.server);
  const loaded = flags.check ? parseConfig(config.source, { server: config.server }) : undefined;
  if (!loaded) refuseToOverwrite(config);
  const options = await readCalibrationOptions(url, flags, config);
  refuseOtherServersPages(config, options.pages);
  const linger = parseLingerFlag(flags.linger);
  const connection = connectionTo(options.target, options.redactor);
  const attended = attend("calibration", options.redactor);
  const { cleaned, say, stop, chaos } = attended;
  const proxy = options.dependency ? await openDrillProxy({ ...options, via: undefined }, chaos) : undefined;
  const dependency = proxy && new Dependency(proxy, chaos, options.includeWrites);
  if (proxy) say(`The proxy is at ${proxy.origin}.`);

  const work = async (): Promise<void> => {
    const { target, manifest, failingCall, raisingCall, redactor } = options;
    await connection.token?.();
    const calls = [target.call ?? manifest?.synthetic, failingCall, raisingCall];
    const pages = new Pages(options.pages, masking(redactor, calls));
    await pages.scrape();
    const plan = await planFor(options, connection);
    say(briefingText(calibrationBriefing(plan, flags.check ? undefined : config.source.file)));
    if (!flags.yes && !(await attended.ask())) stop.abort("it was not confirmed");
    stop.signal.throwIfAborted();
    const calibrated = await runExperiments(plan, { connection, pages, dependency, signal: stop.signal });
    stop.signal.throwIfAborted();

    const { measurements, unprovoked, lag, quiet } = calibrated;
    const scrape = restingSample(pages, quiet);
    const claims = loaded
      ? claimsAsLoaded(loaded.metrics, config.written, scrape)
      : claimsOnScrape(config.written, scrape);
    const calibration = calibrationOf(measurements, claims);
    const { families } = calibration;
    const outlasted = unprovoked.dependency_timeout === "no_timeout" ? options.timeLimit : undefined;
    const settings = settingsOf(calibration, config.written, outlasted);
    const status = calibrationStatus(families, settings, loaded !== undefined);
    const learnt = { plan, families, settings, scrape, isLate: lag !== undefined };
    const update = !loaded && status === "pass" ? await updateConfig(config, learnt) : undefined;
    const result = {
      ...calibrated,
      options,
      families,
      settings,
      status,
      update,
      claims,
      isCheck: loaded !== undefined,
    };
    if (flags.json) printJson(cleaned(calibrationJson(result)));
    else console.log(printable(cleaned(calibrationText(result))));
    process.exitCode = EXIT[status];
  };
  const stopped = once(stop.signal, "abort").then(() => new Promise((done) => setTimeout(done, FAREWELL_MS)));
  await Promise.race([work(), stopped]).catch(
    (error) => stop.signal.aborted || attended.fail(error, flags.json === true),
  );
  chaos.liftAll();
  if (process.exitCode === undefined) {
    const message = `Stopped, as ${stop.signal.reason}. Nothing was written.`;
    say(message);
    if (flags.json) printJson({ status: "unknown", families: [], message });
    process.exitCode = EXIT.unknown;
  }
  if (dependency) dependency.isOurs = false;
  await attended.leave(proxy && { ...proxy, requests: () => dependency!.ofOthers }, linger);
}

/** Reads the catalog, and calls no tool. */
async function planFor(options: CalibrationOptions, connection: Connection): Promise<CalibrationPlan> {
  const pinned = options.target.protocol !== undefined;
  const read = (protocol = connection.protocol): ReturnType<Prober["check"]> =>
    createProber({ ...connection, protocol, health: undefined, vantage: "", everyList: true, pinned }).check({
      call: false,
    });
  const { discovered, check } = await read();
  if (discovered) {
    // A stateless server may take a handshake too, and then it can lose sessions.
    const older = isModern(discovered.protocol) && !pinned ? (await read(LEGACY)).discovered : undefined;
    return { olderProtocol: older?.protocol, ...planCalibration(options, discovered) };
  }
  throw new InputError({
    message: `the server's tools could not be listed (${check.outcome}): ${check.detail}`,
    next: "Check the URL and the credentials with `mcp-firedrill probe`.",
  });
}
