import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { defineConfig } from "@playwright/test";
import { SHARED } from "./support/product.ts";

// The system's Chromium, so that no browser has to be downloaded.
const chromium = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();

export default defineConfig({
  ...(process.env.SCREENSHOTS ? { testMatch: "screenshots.ts" } : { testDir: "tests" }),
  testIgnore: existsSync(SHARED) ? [] : ["reference.spec.ts"],
  timeout: 120_000,
  expect: { timeout: 20_000 },
  // One for each core of a small machine: several tests mostly wait.
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  use: {
    launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-background-networking"] },
    screenshot: "only-on-failure",
  },
});
