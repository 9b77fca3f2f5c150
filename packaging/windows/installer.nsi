; Installs wbapp for one user, with no administrator. packaging/build defines VERSION, WORK and RESULT.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
Name wbapp
OutFile "${RESULT}"
InstallDir "$LOCALAPPDATA\Programs\wbapp"
BrandingText "wbapp ${VERSION}"

!include MUI2.nsh
!include FileFunc.nsh
!define CLASSES "Software\Classes"
!define APPS_LIST "Software\Microsoft\Windows\CurrentVersion\Uninstall\wbapp"
!define WINDOW "$INSTDIR\wbapp-window.exe"

!define MUI_ICON "${WORK}/work/wbapp/icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}/Contrib/Graphics/Wizard/nsis3-grey.bmp"
!define MUI_WELCOMEPAGE_TEXT "wbapp gets your photos' white balance right.$\r$\n$\r$\nIt is installed \
    for you alone, and works offline. It joins the Start menu and your photos' Open With menu. \
    The programs that open your photos now stay the default."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "wbapp will be removed. Your photos, edits, looks and settings stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro OfferFor SUFFIX
    WriteRegStr HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" wbapp.photo ""
!macroend

!macro WithdrawFor SUFFIX
    DeleteRegValue HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" wbapp.photo
!macroend

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed PROGRAM
    ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL|MB_ICONINFORMATION "Close wbapp first." /SD IDCANCEL IDRETRY +2
        Abort "wbapp is still running."
    ${Loop}
!macroend

; Only what an installer put there, since the folder may be one that the user chose.
!macro RemoveProgram
    ${If} ${FileExists} "$INSTDIR\_internal\wbapp\NOTICES.txt"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    Delete "${WINDOW}"
    Delete "$INSTDIR\wbapp.exe"
    Delete "$INSTDIR\ucrtbase.dll"
!macroend

!macro TellExplorer
    ${RefreshShellIcons}
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Section
    !insertmacro WaitUntilClosed wbapp-window.exe
    !insertmacro WaitUntilClosed wbapp.exe
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${WORK}/bundle/wbapp/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    ExecWait '"${WINDOW}" --add-to-path'
    SetOutPath "$PROFILE" ; Where the shortcut starts.
    CreateShortcut "$SMPROGRAMS\wbapp.lnk" "${WINDOW}"

    WriteRegStr HKCU "${CLASSES}\wbapp.photo" "" Photo
    WriteRegStr HKCU "${CLASSES}\wbapp.photo\shell\open\command" "" '"${WINDOW}" window "%1"'
    WriteRegStr HKCU "${CLASSES}\Directory\shell\wbapp" "" "Open in wbapp"
    WriteRegStr HKCU "${CLASSES}\Directory\shell\wbapp" Icon "${WINDOW}"
    WriteRegStr HKCU "${CLASSES}\Directory\shell\wbapp\command" "" '"${WINDOW}" window "%1"'
    !define ACTION OfferFor
    !include "${WORK}/suffixes.nsh"

    WriteRegStr HKCU "${APPS_LIST}" DisplayName wbapp
    WriteRegStr HKCU "${APPS_LIST}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${APPS_LIST}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${APPS_LIST}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${APPS_LIST}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${APPS_LIST}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${APPS_LIST}" NoModify 1
    WriteRegDWORD HKCU "${APPS_LIST}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${APPS_LIST}" EstimatedSize $0
    !insertmacro TellExplorer
SectionEnd

Section Uninstall
    !insertmacro WaitUntilClosed wbapp-window.exe
    !insertmacro WaitUntilClosed wbapp.exe
    ExecWait '"${WINDOW}" --remove-from-path'
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\wbapp.lnk"
    Delete "$LOCALAPPDATA\wbapp\Cache\cache.sqlite"

    !define /redef ACTION WithdrawFor
    !include "${WORK}/suffixes.nsh"
    DeleteRegKey HKCU "${CLASSES}\wbapp.photo"
    DeleteRegKey HKCU "${CLASSES}\Directory\shell\wbapp"
    DeleteRegKey HKCU "${APPS_LIST}"
    !insertmacro TellExplorer
SectionEnd
